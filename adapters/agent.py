"""The whole API. This part is what an operator says and does to a living agent."""

from collections.abc import Callable

from mindlog.adapters.branching import Answer, Branching
from mindlog.adapters.reading import Ref
from mindlog.domain import operator
from mindlog.domain.mind import Mind
from mindlog.domain.settings.models import ROLES
from mindlog.events import Event, MindlogError
from mindlog.events.refs import parse_ref
from mindlog.projections.entries import Entry
from mindlog.projections.holdings import held
from mindlog.projections.memory import Experience


class Agent(Branching):
    """One branch of a store.

    `do`, `consolidate`, `relay` and `review` wait for their work, which a running agent does
    and which is otherwise done here. Each returns its own event and all that this triggered.
    """

    def say(self, text: str) -> Entry:
        """The agent hears it at its next tick. It is never parsed for intent."""
        return self._append_one(lambda mind: operator.said(mind, self.operator, text))

    def chat(self, text: str) -> Answer:
        """One turn of the recorded conversation."""
        return self._answer(
            self._submit(lambda mind: operator.chatted(mind, self.operator, text), ("chat",))
        )

    def do(self, handler: str, text: str) -> list[Entry]:
        from mindlog.adapters.effects import external
        from mindlog.domain.handlers import HANDLERS, handler_for

        if handler not in HANDLERS and not self.store.locks.is_running(self.branch):
            mind = self._journal().mind
            with self._models(mind, self.branch, ()):
                found = external.registrations(mind, self.report)
            if any(getattr(event, "name", "") == handler for event in found):
                self._append(lambda _: found)
        known = handler_for(self._journal().mind, handler)
        return self._submit(
            lambda mind: operator.commanded(mind, self.operator, handler, text),
            ROLES if known is None or known.calls_models else (),
        )

    def consolidate(self, *, dry_run: bool = False) -> list[Entry]:
        """A dry run stages items, applies none and leaves the marker where it is."""
        request = operator.requested(self.operator, "consolidator", dry_run=dry_run)
        return self._submit(lambda _: request, ("consolidator",))

    def relay(self) -> list[Entry]:
        request = operator.requested(self.operator, "relay")
        return self._submit(lambda _: request, ("relay", "successor"))

    def review(self, ref: Ref, *, approve: bool, note: str = "") -> list[Entry]:
        position = self._own_position(ref)
        held = [waiting.handler for waiting in self.reviews() if waiting.position == position]
        return self._submit(
            lambda mind: operator.reviewed(mind, self.operator, position, approve, note),
            ROLES if approve and any(map(_goes_on_with_a_model, held)) else (),
        )

    def annotate(self, ref: Ref, text: str, *, retract: bool = False) -> Entry:
        """The note goes on the REF's branch, and is shown wherever that event is cited."""
        lineage, position = self.store.resolve(parse_ref(ref, self.branch))
        note = operator.annotated(self.operator, position, text, retract)
        return self.on(lineage.branch)._append_one(lambda _: note)

    def add_line(self, text: str) -> Entry:
        """Seed a line of the self-document, labelled as the operator's."""
        return self._append_one(lambda mind: operator.seeded_line(mind, self.operator, text))

    def remove_line(self, number: int) -> Entry:
        return self._append_one(lambda mind: operator.removed_line(mind, self.operator, number))

    def add_memory(self, text: str, *, corrects: Ref | None = None) -> Entry:
        supersedes = 0 if corrects is None else self._standing_memory(corrects)
        return self._append_one(lambda _: operator.seeded_memory(self.operator, text, supersedes))

    def retract_memory(self, ref: Ref, reason: str = "") -> Entry:
        memory = self._standing_memory(ref)
        return self._append_one(lambda _: operator.retracted_memory(self.operator, memory, reason))

    def _append_one(self, make: Callable[[Mind], Event]) -> Entry:
        return self._append(lambda mind: [make(mind)])[0]

    def _own_position(self, ref: Ref) -> int:
        return self._entries(ref, self.branch)[1]

    def _standing_memory(self, ref: Ref) -> int:
        position, lineage = self._own_position(ref), self._lineage(None)
        lived = lineage.state().experience
        from_then_on = Experience(max(lived.since, position - 1), lived.withheld)
        if position not in held(lineage, from_then_on, "memories"):
            raise MindlogError(
                f"{ref} is not a memory that stands", hint="`mindlog memory` lists those that do"
            )
        return position


def _goes_on_with_a_model(handler: str) -> bool:
    from mindlog.domain.handlers import HANDLERS

    return handler in HANDLERS and HANDLERS[handler].calls_models_after_the_gate
