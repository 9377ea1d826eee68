"""The half of the API that writes, and the one place where the parts are wired together."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from msgspec import Struct

from mindlog.adapters import scaffold_files
from mindlog.adapters.models.pool import Loader, Pool, load_model, pin_files
from mindlog.adapters.reading import Reader, Ref
from mindlog.adapters.runner import INTERRUPTED, Runner
from mindlog.adapters.store.journal import Journal
from mindlog.adapters.store.locks import BranchHeldError
from mindlog.adapters.store.store import Branch, Store
from mindlog.domain import operator
from mindlog.domain.actions import is_under_way
from mindlog.domain.handlers import HANDLERS
from mindlog.domain.mind import Mind
from mindlog.domain.pacing import Halt
from mindlog.events import BranchForked, Event, MindlogError, ModelReplied, SettingValue
from mindlog.events.refs import parse_ref
from mindlog.projections.entries import Entries, Entry
from mindlog.projections.history import text_of

Changes = Mapping[str, SettingValue]
Listener = Callable[[Entry], None]

_ACTION_ROLES = tuple(role for handler in HANDLERS.values() for role in handler.roles)
_MAX_SEED = 2**53 - 1  # every JSON parser reads this exactly


class Run(Struct, frozen=True):
    """`reason` is done, interrupted, context_full, budget, or that of the call that failed."""

    branch: str
    reason: str
    text: str
    hint: str
    failed: bool
    thoughts: int
    position: int


class Answer(Struct, frozen=True):
    """`branch` is the fork that holds the interview."""

    branch: str
    position: int
    text: str


class Agent(Reader):
    """One branch of a store.

    `operator` names the person in what they write, `report` is told of slow work such as a
    download, and `loader` turns a model spec into a model.
    """

    def __init__(self, store: Store, branch: str) -> None:
        super().__init__(store, branch)
        self.operator = operator_name()
        self.report: Callable[[str], None] = lambda _: None
        self.loader: Loader = load_model

    def on(self, branch: str) -> "Agent":
        other = Agent(self.store, branch)
        other.operator, other.report, other.loader = self.operator, self.report, self.loader
        return other

    def run(
        self, ticks: int | None = None, *, fast: bool = False, on_event: Listener | None = None
    ) -> Run:
        """Think for so many ticks, or until stopped. A KeyboardInterrupt stops it cleanly."""
        journal = self._journal(on_event)
        before = journal.state.monologue.thoughts
        roles = ("thinker", *_ACTION_ROLES)
        with self.store.locks.running(self.branch), self._models(journal, roles) as pool:
            halt = Runner(journal, pool, roles).run(ticks, fast=fast)
        state = journal.state
        thoughts = state.monologue.thoughts - before
        return Run(
            self.branch, halt.reason, halt.text, halt.hint, halt.failed, thoughts, state.position
        )

    def say(self, text: str) -> Entry:
        """The agent hears it at its next tick. It is never parsed for intent."""
        return self._append(lambda mind: [operator.said(mind, self.operator, text)])[0]

    def do(self, handler: str, text: str, *, on_event: Listener | None = None) -> list[Entry]:
        """Command an action and wait for it. Returns the command and all that it triggered."""
        draft = operator.commanded(self.operator, handler, text)
        journal = self._journal(on_event)
        has_runner = self.store.locks.is_running(self.branch)
        with self._models(journal, () if has_runner else _ACTION_ROLES) as pool:
            command = journal.append(lambda _: draft).position
            while is_under_way(journal.mind, command):
                try:
                    self._carry_out(journal, pool, _ACTION_ROLES)
                    break
                except BranchHeldError:
                    journal.catch_up()
                    if journal.state.spend.exhausted:
                        break
        impact = self.impact(command)
        return [impact.entry, *impact.triggered]

    def annotate(self, ref: Ref, text: str, *, retract: bool = False) -> Entry:
        """The note goes on the REF's branch, and is shown wherever that event is cited."""
        lineage, position = self.store.resolve(parse_ref(ref, self.branch))
        note = operator.annotated(self.operator, position, text, retract)
        return self.on(lineage.branch)._append(lambda _: [note])[0]

    def configure(self, changes: Changes) -> list[Entry]:
        """Keys are settings and `scaffold.NAME`. What is already so is not recorded again."""
        pinned, is_fork = pin_files(changes), self.store.lineage(self.branch).root != self.branch
        shipped = scaffold_files.defaults()
        return self._append(
            lambda mind: operator.configured(mind, self.operator, pinned, shipped, is_fork=is_fork)
        )

    def dump_scaffold(self, folder: str | Path, *, at: Ref | None = None) -> list[Path]:
        strings = {name: entry.text for name, entry in self.scaffold(at=at).items()}
        return scaffold_files.dump(strings, Path(folder))

    def load_scaffold(self, folder: str | Path) -> list[Entry]:
        strings = scaffold_files.load(Path(folder))
        return self.configure({f"scaffold.{name}": text for name, text in strings.items()})

    def upgrade_scaffold(self) -> list[Entry]:
        """Record the defaults that this version ships, except for strings that were edited."""
        return self._append(lambda mind: operator.upgrades(mind, scaffold_files.defaults()))

    def fork(
        self,
        ref: Ref,
        name: str,
        *,
        changes: Changes | None = None,
        blank: bool = False,
        withhold: Sequence[Ref] = (),
        seed: int | None = None,
    ) -> "Agent":
        journal, stage_fork = self._fork(ref, name, changes or {}, blank, withhold, seed)
        journal.transact(stage_fork)
        return self.on(name)

    def ask(self, ref: Ref, question: str) -> Answer:
        """Interview the agent as it was at REF, on a fork, so that the branch never remembers."""
        lineage, position = self.store.resolve(parse_ref(ref, self.branch))
        names = (f"ask-{lineage.branch[:48]}-{position}-{number}" for number in count(1))
        name = next(name for name in names if not self.store.branch(name))
        journal, stage_fork = self._fork(f"{lineage.branch}@{position}", name, {}, False, (), None)
        draft = operator.asked(journal.mind, self.operator, question)
        with self._models(journal, ("interview",)) as pool:
            journal.transact(lambda: (stage_fork(), journal.stage(draft)))
            halt = self._carry_out(journal, pool, ("interview",))
        for event in journal.lineage.events(after=position):
            if isinstance(event, ModelReplied):
                return Answer(name, event.position, event.text)
        raise MindlogError(
            halt.text or "the question got no answer",
            hint=halt.hint or f"`mindlog log -b {name} -n 5` shows what happened",
        )

    def _fork(
        self,
        ref: Ref,
        name: str,
        changes: Changes,
        blank: bool,
        withhold: Sequence[Ref],
        seed: int | None,
    ) -> tuple[Journal, Callable[[], None]]:
        lineage, position = self.store.resolve(parse_ref(ref, self.branch))
        point = f"{lineage.branch}@{position}"
        withheld = [self.show(each, at=point).event for each in withhold]
        operator.check_withheld(withheld)
        parent, pinned = lineage.owner(position), pin_files(changes)
        journal = Journal(self.store, Branch(name, parent, position))
        forked = BranchForked(
            origin="operator",
            actor=self.operator,
            causes=(),
            parent=parent,
            seed=chosen_seed(seed),
            blank=blank,
            withheld=tuple(sorted({event.position for event in withheld})),
        )

        def stage_fork() -> None:
            causes = (journal.stage(forked).position,)
            shipped = scaffold_files.defaults() if pinned else {}
            for event in operator.configured(
                journal.mind, self.operator, pinned, shipped, is_fork=True, causes=causes
            ):
                journal.stage(event)

        return journal, stage_fork

    @contextmanager
    def _models(self, journal: Journal, roles: Sequence[str]) -> Iterator[Pool]:
        """A model that cannot be loaded stops the work before anything is written."""
        with closing(Pool(self.loader, self.report)) as pool:
            for role in roles:
                pool.load(journal.mind, journal.mind.model(role))
            yield pool

    def _carry_out(self, journal: Journal, pool: Pool, roles: Sequence[str]) -> Halt:
        """Do what is pending, without a tick."""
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


def chosen_seed(seed: int | None) -> int:
    if seed is not None and not 0 <= seed <= _MAX_SEED:
        raise MindlogError(f"{seed} cannot be a seed", hint=f"give a number from 0 to {_MAX_SEED}")
    return int.from_bytes(os.urandom(4)) if seed is None else seed
