"""The `eventsourcing` application: one stream for each branch, one stored event for each line."""

from hashlib import sha256
from typing import Any, cast

from eventsourcing.application import Application
from eventsourcing.persistence import AggregateRecorder, ApplicationRecorder, Mapper, StoredEvent
from eventsourcing.utils import Environment, EnvType

from mindlog.events.codec import decode, encode, hash_of
from mindlog.projections.integrity import DamageError

SEAL_LENGTH = 16


def stored_line(branch: str, position: int, line: bytes, line_hash: str) -> StoredEvent:
    """The line names its own kind, so the topic holds a seal: the start of its hash.

    No later event vouches for a branch's last one; the seal shows whether it was damaged.
    """
    return StoredEvent(branch, position, line_hash[:SEAL_LENGTH], line)


def sound_line(row: StoredEvent) -> bytes:
    if sha256(row.state).hexdigest()[:SEAL_LENGTH] != row.topic:
        branch, position = str(row.originator_id), row.originator_version
        raise DamageError(branch, position, "altered", "it is not as it was stored")
    return row.state


class LineMapper(Mapper[str]):
    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        line = encode(domain_event)
        return stored_line(domain_event.branch, domain_event.position, line, hash_of(line))

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        return decode(sound_line(stored_event))


class Log(Application[str]):
    def __init__(self, recorder: AggregateRecorder) -> None:
        """The factory serves for the mapper and the event store alone."""
        self._given = recorder
        super().__init__({"PERSISTENCE_MODULE": "eventsourcing.popo:POPOFactory"})

    def construct_recorder(self) -> ApplicationRecorder:
        """Nothing reads the notification log, which is all that an aggregate recorder lacks."""
        return cast(ApplicationRecorder, self._given)

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """Leaves the process environment out: a stray CIPHER_KEY must not change the format."""
        return Environment(name, env)

    def construct_mapper(self) -> Mapper[str]:
        return self.factory.mapper(mapper_class=LineMapper)
