"""The part of the API that configures a branch, and forks it."""

import os
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Self

from msgspec import Struct

from mindlog.adapters import scaffold_files
from mindlog.adapters.models.pool import check_model_names, load_model, pin_files
from mindlog.adapters.reading import Ref
from mindlog.adapters.running import Running
from mindlog.adapters.store.journal import Journal
from mindlog.adapters.store.store import Branch
from mindlog.adapters.trust import trust
from mindlog.domain import operator
from mindlog.domain.mind import Mind
from mindlog.domain.shipped import upgrades
from mindlog.events import BranchForked, MindlogError, ModelReplied, SettingValue
from mindlog.events.refs import parse_ref
from mindlog.projections.entries import Entry

Changes = Mapping[str, SettingValue]

_MAX_SEED = 2**53 - 1  # every JSON parser reads this exactly


class Answer(Struct, frozen=True):
    """`branch` is the one that holds the exchange."""

    branch: str
    position: int
    text: str


class Branching(Running):
    def configure(self, changes: Changes) -> list[Entry]:
        """Keys are settings and `scaffold.NAME`. What is already so is not recorded again."""
        pinned, is_fork = (
            self._checked(changes),
            self.store.lineage(self.branch).root != self.branch,
        )
        shipped = scaffold_files.defaults()
        entries = self._append(
            lambda mind: operator.configured(mind, self.operator, pinned, shipped, is_fork=is_fork)
        )
        trust(self.store.path, pinned)
        return entries

    def dump_scaffold(self, folder: str | Path, *, at: Ref | None = None) -> list[Path]:
        strings = {name: entry.text for name, entry in self.scaffold(at=at).items()}
        return scaffold_files.dump(strings, Path(folder))

    def load_scaffold(self, folder: str | Path) -> list[Entry]:
        strings = scaffold_files.load(Path(folder))
        return self.configure({f"scaffold.{name}": text for name, text in strings.items()})

    def upgrade_scaffold(self) -> list[Entry]:
        """Record the defaults that this version ships, except for strings that were edited."""
        return self._append(lambda mind: upgrades(mind, scaffold_files.defaults()))

    def fork(
        self,
        ref: Ref,
        name: str,
        *,
        changes: Changes | None = None,
        blank: bool = False,
        withhold: Sequence[Ref] = (),
        seed: int | None = None,
    ) -> Self:
        lineage, position = self.store.resolve(parse_ref(ref, self.branch))
        withheld = [self.show(each, at=f"{lineage.branch}@{position}").event for each in withhold]
        parent, pinned = lineage.owner(position), self._checked(changes or {})
        shipped = scaffold_files.defaults() if pinned else {}
        journal = Journal(self.store, Branch(name, parent, position))
        forked = BranchForked(
            origin="operator",
            actor=self.operator,
            causes=(),
            parent=parent,
            seed=chosen_seed(seed),
            blank=blank,
            withheld=operator.withheld_positions(lineage.up_to(position), withheld),
        )

        def stage() -> None:
            causes = (journal.stage(forked).position,)
            for event in operator.configured(
                journal.mind, self.operator, pinned, shipped, is_fork=True, causes=causes
            ):
                journal.stage(event)

        journal.transact(stage)
        trust(self.store.path, pinned)
        return self.on(name)

    def ask(self, ref: Ref, question: str) -> Answer:
        """Interview the agent as it was at REF, on a fork, so that the branch never remembers."""
        lineage = self._lineage(ref)
        mind, point = Mind(lineage.state(), lineage), f"{lineage.branch}@{lineage.head}"
        operator.asked(mind, self.operator, question)
        names = (f"ask-{lineage.branch[:48]}-{lineage.head}-{number}" for number in count(1))
        with self._models(mind, lineage.branch, ("interview",)):
            fork = self.fork(point, next(name for name in names if not self.store.branch(name)))
            return fork.interview(question)

    def interview(self, question: str) -> Answer:
        """Put a question to the agent on this very branch. Its monologue does not hear of it."""
        return self._answer(
            self._submit(lambda mind: operator.asked(mind, self.operator, question), ("interview",))
        )

    def _checked(self, changes: Changes) -> dict[str, SettingValue]:
        pinned = pin_files(changes)
        if self.loader is load_model:
            check_model_names(pinned)
        return pinned

    def _answer(self, entries: Sequence[Entry]) -> Answer:
        for entry in entries:
            if isinstance(entry.event, ModelReplied):
                return Answer(self.branch, entry.position, entry.text)
        reason = entries[-1].text if entries[-1].kind == "work.ended" else "the budget is spent"
        raise MindlogError(
            f"there was no answer: {reason}",
            hint=f"`mindlog log -b {self.branch} -n 5` shows what happened",
        )


def chosen_seed(seed: int | None) -> int:
    if seed is not None and not 0 <= seed <= _MAX_SEED:
        raise MindlogError(f"{seed} cannot be a seed", hint=f"give a number from 0 to {_MAX_SEED}")
    return int.from_bytes(os.urandom(4)) if seed is None else seed
