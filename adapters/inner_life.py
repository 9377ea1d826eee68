"""The part of the API that reads the agent's inner life."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from mindlog.adapters.reading import Reader, Ref
from mindlog.domain.mind import Mind
from mindlog.domain.templates import IDENTITY
from mindlog.events.mail import OPERATOR
from mindlog.projections import overview
from mindlog.projections.chambers import CHRONICLED
from mindlog.projections.entries import Entries, Entry
from mindlog.projections.history import text_at
from mindlog.projections.state import State

if TYPE_CHECKING:
    from mindlog.projections.blame import BlamedLine


_ALSO_CHRONICLED = ("action.finished", "intent.declined", "gate.judged", "reflector.relayed")


class InnerLife(Reader):
    def self_document(self, *, at: Ref | None = None) -> list[Entry]:
        """Each line, as the revision that wrote it."""
        entries, state = self._at(at)
        return list(map(entries.at, state.self_document.lines))

    def blame(
        self,
        ref: Ref | None = None,
        *,
        memories: bool = False,
        identity: bool = False,
        at: Ref | None = None,
    ) -> list[BlamedLine]:
        """The self-document's lines; or the memories, the identity prompt or one event's text."""
        from mindlog.adapters.blaming import blame
        from mindlog.projections.echoes import sentences_of

        lineage = self._lineage(at)
        state = lineage.state()
        if ref is not None or identity:
            whole = state.configuration.scaffold.get(IDENTITY, 1) if ref is None else ref
            lineage, position = self._located(whole, at)
            sentences = sentences_of(lineage, lineage.event(position))
            return blame(lineage, ((position, sentence) for sentence in sentences))
        positions = state.self_document.lines
        if memories:
            positions = [memory.entry.position for memory in self.memories(at=at)]
        return blame(lineage, ((line, text_at(lineage, line)) for line in positions))

    def memories(
        self, *, last: int | None = None, everything: bool = False, at: Ref | None = None
    ) -> list[overview.Memory]:
        """Oldest first. With `everything`, those that were corrected or retracted too."""
        newest_first = overview.memories(*self._at(at), everything=everything)
        return list(islice(newest_first, last))[::-1]

    def search_memory(
        self, text: str, *, limit: int = 5, at: Ref | None = None
    ) -> list[overview.Memory]:
        """Ranked as recall would rank them. Nothing is recorded."""
        from mindlog.adapters.ranking.ranker import Ranker

        lineage = self._lineage(at)
        entries, ranker = Entries(lineage), Ranker(lineage, self.store.path, self.report)
        _, hits = ranker.search(Mind(lineage.state(), lineage), text, ("memories",), limit, True)
        return [overview.Memory(entries.at(hit.position), score=hit.score) for hit in hits]

    def agenda(self, *, everything: bool = False, at: Ref | None = None) -> list[overview.Goal]:
        return overview.goals(*self._at(at), everything=everything)

    def attention(self, *, at: Ref | None = None) -> Entry | None:
        entries, state = self._at(at)
        return entries.at(state.agenda.attention) if state.agenda.attention else None

    def reviews(self, *, at: Ref | None = None) -> list[overview.Waiting]:
        return overview.waiting(*self._at(at))

    def inbox(self, *, last: int | None = None, at: Ref | None = None) -> list[Entry]:
        sent = self._lived(["mail.sent"], at)
        mail = (entry for entry in sent if getattr(entry.event, "to", "") == OPERATOR)
        return list(islice(mail, last))[::-1]

    def chronicle(self, *, last: int | None = None, at: Ref | None = None) -> list[Entry]:
        """The decisions and findings of the thinker, the memory keeper and the reflector."""
        kinds = [*(str(kind.__struct_config__.tag) for kind in CHRONICLED), *_ALSO_CHRONICLED]
        return list(islice(self._lived(kinds, at), last))[::-1]

    def _at(self, at: Ref | None) -> tuple[Entries, State]:
        lineage = self._lineage(at)
        return Entries(lineage), lineage.state()
