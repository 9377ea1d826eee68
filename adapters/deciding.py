"""Appending inputs together with all that the domain decides from them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from mindlog.adapters.ranking.ranker import Ranker
from mindlog.adapters.scaffold_files import defaults_lacking
from mindlog.adapters.store.journal import Journal, root_mind, wall_clock
from mindlog.domain import budget
from mindlog.domain.pacing import Halt
from mindlog.domain.ports import Query
from mindlog.domain.rules import RULES, decide
from mindlog.domain.shipped import missing_defaults
from mindlog.events import (
    Event,
    MindlogError,
    ModelRequested,
    RunnerClaimed,
    RunnerStopped,
)
from mindlog.events.refs import DAY


class ClaimLostError(MindlogError):
    def __init__(self, branch: str) -> None:
        super().__init__(f"another runner has taken {branch} over", hint="leave it to that one")


class Decider:
    """It appends only while its own claim on the branch is the latest."""

    def __init__(self, journal: Journal, report: Callable[[str], None]) -> None:
        self._journal = journal
        self._ranker = Ranker(journal.lineage, journal.store.path, report)
        self._claim = self._settled_at = 0

    def _balance(self) -> tuple[int, int, int | None]:
        """Today by the wall clock, what all the agent's branches have spent in it, their limit."""
        day, journal = wall_clock() // DAY, self._journal
        limit = budget.daily_limit(root_mind(journal.store, journal.lineage, journal.mind))
        return day, journal.ledger.day(day).tokens, limit

    def _record(
        self, inputs: Callable[[], Iterable[Event]], then: Callable[[], list[Event]] = list
    ) -> None:
        """One transaction: what was left to decide, the inputs, and what follows from them.

        `then` is asked for further inputs once all that is decided.
        """
        journal, settled_at = self._journal, self._settled_at

        def work() -> None:
            if journal.state.claim.position != self._claim:
                raise ClaimLostError(journal.lineage.branch)
            if journal.state.position != settled_at:
                self._decide()
            self._take_in(inputs())
            if further := then():
                self._take_in(further)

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
