"""The part of the API that runs the agent, and the one place where the parts are wired together."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Self

from msgspec import Struct

from mindlog.adapters.inner_life import InnerLife
from mindlog.adapters.models.pool import Loader, Pool, load_model
from mindlog.adapters.store.journal import Journal
from mindlog.adapters.store.locks import BranchHeldError
from mindlog.adapters.store.store import Store
from mindlog.adapters.trust import check_trusted
from mindlog.domain.mind import Mind
from mindlog.domain.pacing import Halt
from mindlog.domain.settings.models import ROLES
from mindlog.events import Event, MindlogError
from mindlog.projections import provenance
from mindlog.projections.entries import Entries, Entry
from mindlog.projections.history import text_of

Listener = Callable[[Entry], None]


class Run(Struct, frozen=True):
    """`reason` is done, interrupted, context_full, budget, or that of the call that failed."""

    branch: str
    reason: str
    text: str
    hint: str
    failed: bool
    thoughts: int
    position: int


class Running(InnerLife):
    """`operator` names the person in what they write. `loader` turns a spec into a model."""

    def __init__(self, store: Store, branch: str) -> None:
        super().__init__(store, branch)
        self.operator = operator_name()
        self.loader: Loader = load_model
        self._kept_pool: Pool | None = None

    def on(self, branch: str) -> Self:
        """The same agent on another branch."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), branch=branch)
        return other

    @contextmanager
    def keeping_models(self) -> Iterator[Self]:
        """Within this, a model is loaded once, for this branch and those got from it."""
        if self._kept_pool:
            yield self
            return
        with closing(Pool(self.loader, self.report)) as self._kept_pool:
            try:
                yield self
            finally:
                self._kept_pool = None

    def run(
        self,
        ticks: int | None = None,
        *,
        fast: bool = False,
        on_event: Listener | None = None,
        only_watches: bool = False,
    ) -> Run:
        """Think for so many ticks, or until stopped. A KeyboardInterrupt stops it cleanly.

        A tick waits until `on_event` has heard of the last, unless that `only_watches`.
        """
        from mindlog.adapters.effects import external
        from mindlog.adapters.runner import Runner

        journal = self._journal(on_event)
        before = journal.state.monologue.thoughts
        with (
            self.store.locks.running(self.branch),
            self._models(journal.mind, self.branch, ROLES) as pool,
        ):
            opening = external.registrations(journal.mind, self.report)
            runner, hurries = Runner(journal, pool, ROLES), only_watches or not on_event
            halt = runner.run(ticks, fast=fast, opening=opening, hurries=hurries)
        state = journal.state
        thoughts = state.monologue.thoughts - before
        return Run(
            self.branch, halt.reason, halt.text, halt.hint, halt.failed, thoughts, state.position
        )

    def _submit(self, make: Callable[[Mind], Event], roles: Sequence[str]) -> list[Entry]:
        """Append an operator's event and see it carried out: by the runner, or else here.

        Returns the event and all that it triggered.
        """
        from mindlog.adapters.runner import POLL_SECONDS
        from mindlog.domain.work import is_under_way

        journal = self._journal()
        make(journal.mind)  # bad input is refused before any model is loaded
        to_load = () if self.store.locks.is_running(self.branch) else roles
        with self._models(journal.mind, self.branch, to_load) as pool:
            position = journal.append(make).position
            while is_under_way(journal.mind, position):
                try:
                    self._carry_out(journal, pool, roles)
                    break
                except BranchHeldError:
                    time.sleep(POLL_SECONDS)
                    journal.catch_up()
                    if journal.state.spend.exhausted:
                        break
        impact = provenance.impact(Entries(journal.lineage), position)
        return [impact.entry, *impact.triggered]

    @contextmanager
    def _models(self, mind: Mind, branch: str, roles: Sequence[str]) -> Iterator[Pool]:
        """A model that cannot be loaded stops the work before anything is written."""
        check_trusted(self.store.path, branch, mind.state.configuration.settings)
        with self.keeping_models():
            assert self._kept_pool
            for spec in mind.models(roles):
                self._kept_pool.load(mind, spec)
            yield self._kept_pool

    def _carry_out(self, journal: Journal, pool: Pool, roles: Sequence[str]) -> Halt:
        """Do what is pending, without a tick."""
        from mindlog.adapters.runner import INTERRUPTED, Runner

        with self.store.locks.running(journal.lineage.branch):
            halt = Runner(journal, pool, roles).run(0, fast=False)
        if halt.failed:
            raise MindlogError(halt.text, hint=halt.hint)
        if halt is INTERRUPTED:
            raise KeyboardInterrupt
        return halt

    def _journal(self, on_event: Listener | None = None) -> Journal:
        journal = Journal(self.store, self.branch)
        if on_event:
            lineage = journal.lineage
            journal.listener = lambda event: on_event(
                Entry(event, lineage.line(event.position), text_of(lineage, event), ())
            )
        return journal

    def _append(self, make: Callable[[Mind], Sequence[Event]]) -> list[Entry]:
        journal = self._journal()
        events = journal.transact(lambda: [journal.stage(draft) for draft in make(journal.mind)])
        return list(map(Entries(journal.lineage).at, (event.position for event in events)))


def operator_name() -> str:
    return os.environ.get("MINDLOG_OPERATOR", "").encode(errors="replace").decode() or "operator"
