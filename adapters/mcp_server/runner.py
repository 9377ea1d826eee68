"""A runner that ticks when it is asked to, and leaves the thinker's requests to its caller."""

from collections.abc import Sequence

from mindlog.adapters.models.pool import Pool
from mindlog.adapters.runner import OUT_OF_BUDGET, Runner
from mindlog.adapters.store.journal import Journal
from mindlog.domain import calls, pacing
from mindlog.domain.pacing import Halt
from mindlog.domain.ports import Completion
from mindlog.domain.settings.models import ROLES
from mindlog.domain.work import is_under_way
from mindlog.events import (
    Event,
    MindlogError,
    ModelLoaded,
    ModelRequested,
)
from mindlog.projections.history import expect


class HaltedError(MindlogError):
    def __init__(self, halt: Halt) -> None:
        super().__init__(halt.text, hint=halt.hint)
        self.halt = halt


class OnDemandRunner(Runner):
    """Needs the branch's runner lock. `spec` names the outside agent."""

    def __init__(self, journal: Journal, pool: Pool, spec: str) -> None:
        super().__init__(journal, pool, ROLES)
        self._spec = spec

    def claim(self, opening: Sequence[Event]) -> None:
        self._ranker.prepare(self._journal.mind, thinks=True)
        self._transact(lambda: self._stage_claim(False, opening, self._spec))
        causes = (self._claim,)
        ready = ModelLoaded(origin="runtime", actor="runner", causes=causes, model=self._spec)
        self._record(lambda: [ready])

    def release(self, halt: Halt) -> None:
        self._calls.cancel()
        self._stop(halt)

    def keep_up(self) -> None:
        """Do all that can be done without waiting, for other processes too."""
        self._journal.catch_up()
        if self._journal.state.position != self._settled_at:
            self._record(list)
        while self._load_models() or self._take_an_answer():
            pass
        mind = self._journal.mind
        if mind.state.spend.exhausted:
            self._renew_budget()
        if mail := self._post.collect(mind):
            self._record(lambda: mail)

    def turn(self) -> ModelRequested:
        """The thinker's open request. With none, it ticks once the last tick's work is done."""
        self.keep_up()
        state = self._journal.state
        while not state.monologue.is_thinking:
            if pacing.is_mid_tick(self._journal.mind):
                self._wait_for_an_answer()
            elif halt := pacing.halt(self._journal.mind, outlasts_outages=False):
                raise HaltedError(halt)
            elif not state.monologue.tick:
                self._record(self._tick)
            elif not state.calls.open and state.spend.exhausted:
                raise HaltedError(OUT_OF_BUDGET)
            else:
                self._wait_for_an_answer()
            self.keep_up()
            state = self._journal.state
        return expect(self._journal, state.monologue.last_attempt, ModelRequested)

    def answer(self, request: ModelRequested, text: str) -> int:
        """Returns the position of the thought."""
        journal = self._journal
        self._record(lambda: [calls.outcome(journal.mind, request, Completion(text))])
        self._calls.started.discard(request.position)
        return journal.state.monologue.last_thought

    def carry_out(self, source: int) -> None:
        """See through what the event at that position sets off, as far as it can go by itself."""
        journal = self._journal
        self._record(list)
        while is_under_way(journal.mind, source) and self._awaits_a_call():
            self._wait_for_an_answer()

    def _awaits_a_call(self) -> bool:
        return any(role != "thinker" for role in self._journal.state.calls.open.values())

    def _start(self, position: int) -> None:
        if self._journal.state.calls.open[position] == "thinker":
            self._calls.started.add(position)
        else:
            super()._start(position)
