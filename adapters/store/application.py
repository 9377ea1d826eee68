"""The `eventsourcing` application: one stream for each branch, one stored event for each line."""

from typing import Any

from eventsourcing.application import Application
from eventsourcing.persistence import Mapper, StoredEvent
from eventsourcing.utils import Environment, EnvType

from mindlog.events.codec import decode, encode, hash_of

SEAL_LENGTH = 16


def stored_line(branch: str, position: int, line: bytes, line_hash: str) -> StoredEvent:
    """The line names its own kind, so the topic holds a seal: the start of its hash.

    No later event vouches for a branch's last one; the seal shows whether it was damaged.
    """
    return StoredEvent(branch, position, line_hash[:SEAL_LENGTH], line)


class LineMapper(Mapper[str]):
    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        line = encode(domain_event)
        return stored_line(domain_event.branch, domain_event.position, line, hash_of(line))

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        return decode(stored_event.state)


class Log(Application[str]):
    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """Leaves the process environment out: a stray CIPHER_KEY must not change the format."""
        return Environment(name, env)

    def construct_mapper(self) -> Mapper[str]:
        return self.factory.mapper(mapper_class=LineMapper)
