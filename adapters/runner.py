"""The runner: it records inputs, appends what the domain decides, and only then acts."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from math import inf

from mindlog.adapters.calls import CallsInFlight
from mindlog.adapters.effects.call import EffectCall
from mindlog.adapters.models.pool import Pool
from mindlog.adapters.post import Post
from mindlog.adapters.ranking.ranker import Ranker
from mindlog.adapters.scaffold_files import defaults_lacking
from mindlog.adapters.store.journal import Journal, root_mind, wall_clock
from mindlog.domain import budget, pacing
from mindlog.domain.backends import backend_of, template_name
from mindlog.domain.pacing import Halt
from mindlog.domain.ports import Query
from mindlog.domain.rules import RULES, decide
from mindlog.domain.settings import SETTINGS
from mindlog.domain.shipped import missing_defaults
from mindlog.events import (
    ClockTicked,
    EffectRequested,
    Event,
    MindlogError,
    ModelLoaded,
    ModelRequested,
    RunnerClaimed,
    RunnerStopped,
    ScaffoldSet,
)
from mindlog.events.refs import DAY, SECOND
from mindlog.projections.history import expect, text_in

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
        self._post = Post(journal.store, journal.lineage.branch)
        self._ranker = Ranker(journal.lineage, journal.store.path, pool.report)
        self._claim = self._settled_at = 0
        self._mail: list[Event] = []
        self._hurries_until: float = 0

    def run(
        self, ticks: int | None, *, fast: bool, opening: Sequence[Event] = (), hurries: bool = False
    ) -> Halt:
        """With no ticks to take, it carries out what is pending and stops.

        The `opening` events are recorded with the claim. A fast run that `hurries` records an
        instant model's answer and the next tick together, before its listener has heard of either.
        """
        self._ranker.prepare(self._journal.mind, thinks=ticks != 0)
        self._transact(lambda: self._stage_claim(fast, opening))
        last_turn = None if ticks is None else self._journal.state.monologue.turns + ticks
        if fast and hurries:
            self._hurries_until = inf if last_turn is None else last_turn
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
        if self._load_models() or self._take_an_answer():
            return None
        mind, state = self._journal.mind, self._journal.state
        if pacing.is_mid_tick(mind):
            return self._wait_for_an_answer()
        halt = pacing.halt(mind, outlasts_outages=last_turn is None and not fast)
        if halt and (thinks or halt.failed):
            return halt
        if state.spend.exhausted and self._renew_budget():
            return None
        ticks_left = last_turn is None or state.monologue.turns < last_turn
        if pacing.waits_for_budget(mind, ticks_left):
            hopeless = pacing.can_never_fit(mind, self._balance()[2])
            if fast or hopeless or not thinks:
                return self._wait_for_an_answer() if state.calls.open else hopeless or OUT_OF_BUDGET
            self._pause(BUDGET_POLL_SECONDS)
        elif not ticks_left:
            return self._wait_for_an_answer() if state.calls.open else DONE
        elif self._has_mail():
            self._record(lambda: self._mail)
            self._mail = []
        elif (wait := pacing.next_tick_time(mind) - self._journal.now()) > 0 and not fast:
            self._pause(min(wait / SECOND, POLL_SECONDS))
        else:
            self._record(self._tick)
        return None

    def _take_an_answer(self, seconds: float = 0) -> bool:
        open_calls = self._journal.state.calls.open
        for position in [at for at in open_calls if at not in self._calls.started]:
            self._start(position)
        answer = self._calls.next_answer(seconds) if open_calls else None
        if answer:
            hurries = bool(self._hurries_until) and all(map(self._is_instant, open_calls))
            self._record(lambda: [answer(self._journal.mind)], then_tick=hurries)
        return answer is not None

    def _is_instant(self, position: int) -> bool:
        """Any other answer cost time or money, so it is stored before anything else is tried."""
        request = self._journal.event(position)
        return isinstance(request, ModelRequested) and self._pool[request.model].instant

    def _is_tick_next(self) -> bool:
        mind, state = self._journal.mind, self._journal.state
        has_ticks_left = state.monologue.turns < self._hurries_until
        if not has_ticks_left or state.calls.open or state.spend.exhausted or self._unloaded():
            return False
        return not (pacing.halt(mind, outlasts_outages=False) or self._has_mail())

    def _has_mail(self) -> bool:
        self._mail = self._mail or self._post.collect(self._journal.mind)
        return bool(self._mail)

    def _wait_for_an_answer(self) -> Halt | None:
        if not self._take_an_answer(POLL_SECONDS):
            self._pause(0)
        return None

    def _start(self, position: int) -> None:
        journal = self._journal
        request = journal.event(position)
        if isinstance(request, ModelRequested):
            self._calls.ask_model(journal, request, self._pool[request.model])
            return
        effect = expect(journal, position, EffectRequested)
        shipped = {name: setting.default for name, setting in SETTINGS.items()}
        call = EffectCall(
            effect,
            text_in(journal, effect.spans),
            shipped | journal.state.configuration.settings,
            journal.lineage.up_to(position),
            journal.mind.number("handler_seconds"),
        )
        self._calls.fire(call)

    def _pause(self, seconds: float) -> None:
        time.sleep(seconds)
        if self._journal.catch_up():
            self._record(list)

    def _load_models(self) -> bool:
        if spec := self._unloaded():
            self._pool.load(self._journal.mind, spec)
            self._record(lambda: self._loaded(spec))
        return bool(spec)

    def _unloaded(self) -> str:
        mind = self._journal.mind
        for spec in mind.models(self._roles):
            if spec not in mind.state.calls.loaded:
                return spec
        return ""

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
        if pacing.is_mid_tick(journal.mind):  # a command has come in since the runner last looked
            return []
        early_by = pacing.next_tick_time(journal.mind) - wall_clock() - journal.state.clock.offset
        is_paid = backend_of(journal.mind.model("thinker")).paid
        _, spent, limit = self._balance() if is_paid else (0, 0, None)
        skipped = max(early_by, 0) if journal.state.claim.fast else 0
        return [
            ClockTicked(
                origin="runtime",
                actor="clock",
                causes=(),
                skipped=skipped,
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

    def _record(self, inputs: Callable[[], Iterable[Event]], *, then_tick: bool = False) -> None:
        """One transaction: what was left to decide, the inputs, and what follows from them."""
        journal, settled_at = self._journal, self._settled_at

        def work() -> None:
            if journal.state.claim.position != self._claim:
                raise ClaimLostError(journal.lineage.branch)
            if journal.state.position != settled_at:
                self._decide()
            self._take_in(inputs())
            if then_tick and self._is_tick_next():
                self._take_in(self._tick())

        self._transact(work)

    def _take_in(self, inputs: Iterable[Event]) -> None:
        for event in inputs:
            self._journal.stage(event)
        self._decide()

    def _transact(self, work: Callable[[], None]) -> None:
        attempts = 0

        def attempt() -> None:
            nonlocal attempts
            if (attempts := attempts + 1) > 1:
                self._ranker.forget()
            work()
            self._settled_at = self._journal.state.position

        try:
            self._journal.transact(attempt)
        except BaseException:
            self._ranker.forget()
            self._settled_at = 0
            raise
        self._ranker.save()

    def _decide(self) -> None:
        journal, mind = self._journal, self._journal.mind
        while step := decide(mind):
            if isinstance(step, Query):
                journal.stage(self._ranker.answer(mind, step))
            elif isinstance(step, ModelRequested) and budget.needs_grant(mind, step):
                journal.stage(budget.reserve(step, *self._balance()))
            else:
                journal.stage(step)

    def _stage_claim(self, fast: bool, opening: Sequence[Event], thinker: str = "") -> None:
        journal = self._journal
        claim = RunnerClaimed(
            origin="runtime", actor="runner", causes=(), rules=RULES, fast=fast, thinker=thinker
        )
        self._claim = journal.stage(claim).position
        lacking = defaults_lacking(journal.lineage, journal.state.configuration.scaffold)
        self._take_in((*missing_defaults(journal.mind, lacking, self._claim), *opening))

    def _stop(self, halt: Halt) -> None:
        causes = (halt.cause,) if halt.cause else ()
        stopped = RunnerStopped(
            origin="runtime", actor="runner", causes=causes, reason=halt.reason, text=halt.text
        )

        def work() -> None:
            if self._journal.state.claim.position == self._claim:
                self._take_in([stopped])

        if halt.reason in ("interrupted", "error"):  # it may have struck in mid-transaction
            self._journal.reload()
            self._ranker.forget()
        self._transact(work)

    def _stop_after_error(self, halt: Halt) -> None:
        """The error may be the store's or the listener's own, and must not be hidden by another."""
        self._journal.listener = None
        with suppress(Exception):
            self._stop(halt)
