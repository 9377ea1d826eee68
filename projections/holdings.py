"""What grows for ever, read through the log's index: memories, artifacts and judged thoughts."""

from collections.abc import Iterator
from typing import Literal

from mindlog.events import ArtifactMade, Event, FieldJudged, MemoryRetracted, MemoryWritten
from mindlog.events.base import ORIGINS
from mindlog.projections.history import E, History, index_term
from mindlog.projections.memory import Experience

Among = Literal["memories", "artifacts", "anchors", "judged"]

_KINDS = (MemoryWritten, MemoryRetracted, ArtifactMade, FieldJudged)


def events_of(history: History, *kinds: type[E], reverse: bool = False) -> Iterator[E]:
    tags = [str(kind.__struct_config__.tag) for kind in kinds]
    terms = [index_term(tag, origin) for tag in tags for origin in ORIGINS]
    for position in history.find(terms, reverse=reverse):
        event = history.event(position)
        if isinstance(event, kinds):
            yield event


class Holdings:
    """The positions in each collection, oldest first, as far as the branch has lived them."""

    def __init__(self, history: History, experience: Experience) -> None:
        self.members: dict[Among, dict[int, None]] = {
            "memories": {},
            "artifacts": {},
            "anchors": {},
            "judged": {},
        }
        self._added: dict[Among, list[int]] = {name: [] for name in self.members}
        self._experience = experience
        for event in events_of(history, *_KINDS):
            self.take(event)

    def take(self, event: Event) -> None:
        if not isinstance(event, _KINDS) or not self._experience.has(event.position):
            return
        if isinstance(event, MemoryWritten):
            self.members["memories"].pop(event.supersedes, None)
            self._add("memories", event.position)
        elif isinstance(event, MemoryRetracted):
            self.members["memories"].pop(event.memory, None)
        elif isinstance(event, ArtifactMade):
            self._add("artifacts", event.position)
        elif event.subject and not event.text and self._experience.has(event.subject):
            self._add("judged", event.subject)
            if event.verdict == "ANCHOR":
                self._add("anchors", event.subject)

    def take_added(self, name: Among) -> list[int]:
        """Those that were added since this was last asked."""
        added, self._added[name] = self._added[name], []
        return added

    def _add(self, name: Among, position: int) -> None:
        self.members[name][position] = None
        self._added[name].append(position)
