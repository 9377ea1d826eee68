"""The runner: it records inputs, appends what the domain decides, and only then acts."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from mindlog.adapters.calls import CallsInFlight
from mindlog.adapters.models.pool import Pool
from mindlog.adapters.scaffold_files import defaults
from mindlog.adapters.store.journal import Journal, root_mind, wall_clock
from mindlog.domain import budget, calls, operator, pacing
from mindlog.domain.backends import backend_of, template_name
from mindlog.domain.pacing import Halt
from mindlog.domain.rules import RULES, decide
from mindlog.events import (
    ClockTicked,
    Event,
    MindlogError,
    ModelLoaded,
    ModelRequested,
    RunnerClaimed,
    RunnerStopped,
    ScaffoldSet,
)
from mindlog.events.refs import DAY, SECOND
from mindlog.projections.history import expect

POLL_SECONDS = 0.1
BUDGET_POLL_SECONDS = 1

INTERRUPTED = Halt("interrupted")
DONE = Halt("done")
OUT_OF_BUDGET = Halt(
    "budget",
    "the day's budget is spent",
    "it renews at midnight UTC; `mindlog config daily_budget N` raises it",
)


class ClaimLostError(MindlogError):
    def __init__(self, branch: str) -> None:
        super().__init__(f"another runner has taken {branch} over", hint="leave it to that one")


class Runner:
    """Needs the branch's runner lock. `roles` are those whose models it loads."""

    def __init__(self, journal: Journal, pool: Pool, roles: Sequence[str]) -> None:
        self._journal, self._pool, self._roles = journal, pool, roles
        self._calls = CallsInFlight()
        self._claim = 0

    def run(self, ticks: int | None, *, fast: bool) -> Halt:
        """With no ticks to take, it carries out what is pending and stops."""
        self._journal.transact(lambda: self._stage_claim(fast))
        monologue = self._journal.state.monologue
        last_turn = None if ticks is None else monologue.turns + ticks
        halt = None
        try:
            while halt is None:
                halt = self._work(last_turn, fast, thinks=ticks != 0)
        except KeyboardInterrupt:
            halt = INTERRUPTED
        except ClaimLostError:
            raise
        except BaseException as error:
            text = str(error) if isinstance(error, MindlogError) else type(error).__name__
            self._stop_after_error(Halt("error", text))
            raise
        finally:
            self._calls.cancel()
        self._stop(halt)
        return halt

    def _work(self, last_turn: int | None, fast: bool, *, thinks: bool) -> Halt | None:
        """Do the next thing, or wait a moment for it."""
        journal = self._journal
        if self._load_models() or self._answer_a_call():
            return None
        halt = pacing.halt(journal.mind, outlasts_outages=last_turn is None and not fast)
        if halt and (thinks or halt.failed):
            return halt
        if journal.state.spend.exhausted and self._renew_budget():
            return None
        ticks_left = last_turn is None or journal.state.monologue.turns < last_turn
        wait = (pacing.next_tick_time(journal.mind) - journal.now()) / SECOND
        if pacing.waits_for_budget(journal.mind, ticks_left):
            if fast or not thinks:
                return OUT_OF_BUDGET
            self._pause(BUDGET_POLL_SECONDS)
        elif not ticks_left:
            return DONE
        elif wait > 0 and not fast:
            self._pause(min(wait, POLL_SECONDS))
        else:
            self._record(self._tick)
        return None

    def _answer_a_call(self) -> bool:
        journal = self._journal
        if not journal.state.calls.open:
            return False
        for position in journal.state.calls.open.keys() - self._calls.started:
            request = expect(journal, position, ModelRequested)
            self._calls.start(journal, request, self._pool[request.model])
        if answer := self._calls.next_answer(POLL_SECONDS):
            self._record(lambda: [calls.outcome(journal.mind, *answer)])
        else:
            self._pause(0)
        return True

    def _pause(self, seconds: float) -> None:
        time.sleep(seconds)
        if self._journal.catch_up():
            self._record(list)

    def _load_models(self) -> bool:
        mind = self._journal.mind
        for spec in map(mind.model, self._roles):
            if spec not in mind.state.calls.loaded:
                self._pool.load(mind, spec)
                self._record(lambda: self._loaded(spec))  # noqa: B023 (called at once)
                return True
        return False

    def _loaded(self, spec: str) -> Iterator[Event]:
        model, claim, name = self._pool[spec], (self._claim,), template_name(spec)
        if model.chat_template and name not in self._journal.state.configuration.scaffold:
            yield ScaffoldSet(
                origin="scaffold", actor="model", causes=claim, name=name, text=model.chat_template
            )
        yield ModelLoaded(
            origin="runtime", actor="runner", causes=claim, model=spec, window=model.window
        )

    def _tick(self) -> list[Event]:
        journal = self._journal
        early_by = pacing.next_tick_time(journal.mind) - wall_clock() - journal.state.clock.offset
        is_paid = backend_of(journal.mind.model("thinker")).paid
        _, spent, limit = self._balance() if is_paid else (0, 0, None)
        return [
            ClockTicked(
                origin="runtime",
                actor="clock",
                causes=(),
                skipped=max(early_by, 0) if journal.state.claim.fast else 0,
                spent=spent,
                limit=limit,
            )
        ]

    def _renew_budget(self) -> bool:
        self._record(lambda: filter(None, [budget.renewal(self._journal.mind, *self._balance())]))
        return not self._journal.state.spend.exhausted

    def _balance(self) -> tuple[int, int, int | None]:
        """Today by the wall clock, what all the agent's branches have spent in it, their limit."""
        day, journal = wall_clock() // DAY, self._journal
        limit = budget.daily_limit(root_mind(journal.store, journal.lineage, journal.mind))
        return day, journal.ledger.day(day).tokens, limit

    def _record(self, inputs: Callable[[], Iterable[Event]]) -> None:
        """One transaction: what was left to decide, the inputs, and what follows from them."""

        def work() -> None:
            if self._journal.state.claim.position != self._claim:
                raise ClaimLostError(self._journal.lineage.branch)
            self._decide()
            for event in inputs():
                self._journal.stage(event)
            self._decide()

        self._journal.transact(work)

    def _decide(self) -> None:
        mind = self._journal.mind
        while decision := decide(mind):
            if isinstance(decision, ModelRequested) and budget.needs_grant(mind, decision):
                self._journal.stage(budget.reserve(decision, *self._balance()))
            else:
                self._journal.stage(decision)

    def _stage_claim(self, fast: bool) -> None:
        journal = self._journal
        claim = RunnerClaimed(origin="runtime", actor="runner", causes=(), rules=RULES, fast=fast)
        self._claim = journal.stage(claim).position
        for default in operator.missing_defaults(journal.mind, defaults(), self._claim):
            journal.stage(default)
        self._decide()

    def _stop(self, halt: Halt) -> None:
        def work() -> None:
            if self._journal.state.claim.position == self._claim:
                causes = (halt.cause,) if halt.cause else ()
                self._journal.stage(
                    RunnerStopped(
                        origin="runtime",
                        actor="runner",
                        causes=causes,
                        reason=halt.reason,
                        text=halt.text,
                    )
                )
                self._decide()

        self._journal.reload()
        self._journal.transact(work)

    def _stop_after_error(self, halt: Halt) -> None:
        """The error may be the store's or the listener's own, and must not be hidden by another."""
        self._journal.listener = None
        with suppress(Exception):
            self._stop(halt)
