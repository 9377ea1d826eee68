"""The runner: it ticks, and starts each call once its request is on record."""

import time
from collections.abc import Iterator, Sequence
from math import inf

from mindlog.adapters.calls import CallsInFlight
from mindlog.adapters.deciding import ClaimLostError, Decider
from mindlog.adapters.effects.call import EffectCall
from mindlog.adapters.models.pool import Pool
from mindlog.adapters.post import Post
from mindlog.adapters.store.journal import Journal, wall_clock
from mindlog.domain import budget, pacing
from mindlog.domain.backends import backend_of, template_name
from mindlog.domain.pacing import Halt
from mindlog.domain.settings import SETTINGS
from mindlog.events import (
    ClockTicked,
    EffectRequested,
    Event,
    MindlogError,
    ModelLoaded,
    ModelRequested,
    ScaffoldSet,
)
from mindlog.events.refs import SECOND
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


class Runner(Decider):
    """Needs the branch's runner lock. `roles` are those whose models it loads."""

    def __init__(self, journal: Journal, pool: Pool, roles: Sequence[str]) -> None:
        super().__init__(journal, pool.report)
        self._pool, self._roles = pool, roles
        self._calls = CallsInFlight()
        self._post = Post(journal.store, journal.lineage.branch)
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
            self._record(
                lambda: [answer(self._journal.mind)], self._tick_if_next if hurries else list
            )
        return answer is not None

    def _is_instant(self, position: int) -> bool:
        """Any other answer cost time or money, so it is stored before anything else is tried."""
        request = self._journal.event(position)
        return isinstance(request, ModelRequested) and self._pool[request.model].instant

    def _tick_if_next(self) -> list[Event]:
        mind, state = self._journal.mind, self._journal.state
        has_ticks_left = state.monologue.turns < self._hurries_until
        if not has_ticks_left or state.calls.open or state.spend.exhausted or self._unloaded():
            return []
        return [] if pacing.halt(mind, outlasts_outages=False) or self._has_mail() else self._tick()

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
