"""The half of the API that only reads."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from mindlog.adapters.files import replacing, write_new_files
from mindlog.adapters.scaffold_files import defaults
from mindlog.adapters.store.journal import root_mind, wall_clock
from mindlog.adapters.store.lineage import Lineage
from mindlog.adapters.store.store import Branch, Store
from mindlog.domain import budget, costs, status
from mindlog.domain.mind import Mind
from mindlog.domain.settings import SETTINGS
from mindlog.domain.shipped import upgrades
from mindlog.events import ArtifactMade, Link, MindlogError, SettingValue
from mindlog.events.base import ORIGINS
from mindlog.events.refs import parse_ref
from mindlog.projections import overview, provenance
from mindlog.projections.entries import Entries, Entry, Note
from mindlog.projections.history import expect
from mindlog.projections.prompts import Prompt, Quote

if TYPE_CHECKING:
    from mindlog.adapters.store.verification import Verified
    from mindlog.domain import replay
    from mindlog.projections import comparison


Ref = str | int

_FOLLOW_SECONDS = 0.1


class ShownPrompt(Struct, frozen=True):
    """`template` is the position of a local model's chat template. `notes` are by source."""

    position: int
    spans: list[Quote]
    request: dict[str, Any]
    template: int | None
    notes: dict[int, Sequence[Note]]


class BranchInfo(Struct, frozen=True):
    name: str
    parent: str | None
    forked_at: int | None
    head: int
    hash: str
    time: int


class Reader:
    """A REF is `42`, `"BRANCH"`, `"BRANCH@42"` or `"BRANCH@2026-03-09T12:00"`.

    Given `at`, a view knows only the history up to that REF. `report` is told of slow work,
    such as a download.
    """

    def __init__(self, store: Store, branch: str) -> None:
        self.store, self.branch = store, branch
        self.report: Callable[[str], None] = lambda _: None

    def status(self, *, since: timedelta | None = None, at: Ref | None = None) -> status.Status:
        """With `since`, also what happened in that much time on the branch's clock."""
        lineage = self._lineage(at)
        mind, wall = Mind(lineage.state(), lineage), wall_clock()
        now, spending, recent = mind.state.time, None, None
        if at is None:
            now, ledger = max(now, wall + mind.state.clock.offset), self.store.ledger(lineage.root)
            limit = budget.daily_limit(root_mind(self.store, lineage, mind))
            days = [ledger.day(day) for day in costs.days_of_month(wall)]
            spending = costs.project(mind, limit, days, wall)
        if since is not None:
            after = lineage.position_at(now - since // timedelta(microseconds=1))
            recent = overview.stretch(Entries(lineage), max(after, mind.state.experience.since))
        is_held = at is not None or self.store.locks.is_running(lineage.branch)
        return status.status(mind, lineage, now, is_held=is_held, budget=spending, recent=recent)

    def settings(self, *, at: Ref | None = None) -> dict[str, SettingValue]:
        recorded = self._lineage(at).state().configuration.settings
        overrides = {name: value for name, value in recorded.items() if value is not None}
        return {name: setting.default for name, setting in SETTINGS.items()} | overrides

    def scaffold(self, *, at: Ref | None = None) -> dict[str, Entry]:
        """The version of each prompt string that is in force."""
        lineage = self._lineage(at)
        entries, in_force = Entries(lineage), lineage.state().configuration.scaffold
        return {name: entries.at(in_force[name]) for name in sorted(in_force)}

    def scaffold_upgrades(self) -> dict[str, str]:
        """The strings that `upgrade_scaffold` would record."""
        lineage = self._lineage(None)
        newer = upgrades(Mind(lineage.state(), lineage), defaults())
        return {string.name: string.text for string in newer}

    def log(
        self,
        *,
        last: int | None = None,
        kinds: Sequence[str] = (),
        origins: Sequence[str] = (),
        containing: str = "",
        follow: bool = False,
        at: Ref | None = None,
    ) -> Iterator[Entry]:
        """The lineage, oldest first. With `follow`, it goes on with new events for ever."""
        for origin in set(origins) - set(ORIGINS):
            raise MindlogError(f"{origin!r} is not an origin", hint=f"use {', '.join(ORIGINS)}")
        if follow and at is not None:
            raise MindlogError("the past cannot be followed", hint="drop --at or --follow")
        lineage, after = self._lineage(at), 0
        while True:
            yield from Entries(lineage).select(
                kinds=kinds, origins=origins, containing=containing, after=after, last=last
            )
            if not follow:
                return
            after, last = lineage.head, None
            while self.store.head(self.branch) == after:
                time.sleep(_FOLLOW_SECONDS)
            lineage = self._lineage(None)

    def show(self, ref: Ref, *, at: Ref | None = None) -> Entry:
        entries, position = self._entries(ref, at)
        return entries.at(position)

    def prompt(self, ref: Ref, *, at: Ref | None = None) -> ShownPrompt:
        """The exact prompt of a request, or of the request that an entry came from."""
        from mindlog.adapters.models.wire import body_for

        entries, position = self._entries(ref, at)
        prompt = Prompt(entries.history, provenance.request_behind(entries.history, position))
        spans = [quote for passage in prompt.passages for quote in passage.quotes]
        notes = {span.source: found for span in spans if (found := entries.notes(span.source))}
        request = prompt.request
        return ShownPrompt(
            request.position, spans, body_for(prompt), request.template or None, notes
        )

    def why(self, ref: Ref, *, at: Ref | None = None) -> provenance.Why:
        own = provenance.why(*self._entries(ref, at))
        root = own.chain[-1].event
        for link in root.links if root.origin == "peer" else ():
            if theirs := self._linked(link):
                sent = provenance.why(theirs, link.position)
                return replace(own, chain=own.chain + sent.chain, saw=own.saw + sent.saw)
        return own

    def impact(self, ref: Ref, *, at: Ref | None = None) -> provenance.Impact:
        return provenance.impact(*self._entries(ref, at))

    def artifacts(self, *, at: Ref | None = None) -> list[Entry]:
        return list(self._lived(["artifact.made"], at))[::-1]

    def save_artifacts(self, folder: str | Path, *, at: Ref | None = None) -> dict[int, Path]:
        """Returns the main file of each artifact, by its position."""
        from mindlog.adapters.artifact_files import files_of

        lineage = self._lineage(at)
        made = (expect(lineage, entry.position, ArtifactMade) for entry in self.artifacts(at=at))
        files = {artifact.position: files_of(lineage, artifact) for artifact in made}
        write_new_files(Path(folder), {k: v for own in files.values() for k, v in own.items()})
        return {position: Path(folder, next(iter(own))) for position, own in files.items()}

    def replay(self, ref: Ref | None = None, *, strict: bool = False) -> replay.Replay:
        from mindlog.domain import replay

        return (replay.rederive if strict else replay.refold)(self._lineage(ref))

    def branches(self) -> list[BranchInfo]:
        return [self._info(branch) for branch in self.store.branches()]

    def branch_info(self) -> BranchInfo:
        return self._info(self.store.existing(self.branch))

    def diff(self, a: Ref, b: Ref, *, last: int = 10) -> comparison.Diff:
        from mindlog.projections import comparison

        first, second = self._lineage(a), self._lineage(b)
        return comparison.compare(first, first.state(), second, second.state(), last)

    def verify(self, *, head: str | None = None) -> Verified:
        """Check the whole store, and that this branch's lineage holds the hash `head`."""
        from mindlog.adapters.store.verification import check_head_hash, verify_store

        return verify_store(
            self.store, self.branch, None if head is None else check_head_hash(head)
        )

    def export_lines(self, *, everything: bool = False, at: Ref | None = None) -> Iterator[bytes]:
        from mindlog.adapters.store.exports import export_lineage, export_store

        if everything and at is not None:
            raise MindlogError("the whole store has no one REF", hint="drop --at or --all")
        return export_store(self.store) if everything else export_lineage(self._lineage(at))

    def export(
        self, target: str | Path | IO[bytes], *, everything: bool = False, at: Ref | None = None
    ) -> None:
        lines = (line + b"\n" for line in self.export_lines(everything=everything, at=at))
        if not isinstance(target, str | Path):
            target.writelines(lines)
        elif Path(target).resolve().is_relative_to(self.store.path.resolve()):
            raise MindlogError(f"{target} is inside the store", hint="export to another folder")
        else:
            with replacing(Path(target)) as file:
                file.writelines(lines)

    def _lived(self, kinds: Sequence[str], at: Ref | None) -> Iterator[Entry]:
        """Newest first, and only what is part of the branch's experience."""
        lineage = self._lineage(at)
        experience, entries = lineage.state().experience, Entries(lineage).newest_first(kinds=kinds)
        return (entry for entry in entries if experience.has(entry.position))

    def _linked(self, link: Link) -> Entries | None:
        """None unless the store holds that very event."""
        if not self.store.branch(link.branch) or self.store.head(link.branch) < link.position:
            return None
        lineage = self.store.lineage(link.branch)
        return Entries(lineage) if lineage.hash_at(link.position) == link.hash else None

    def _info(self, branch: Branch) -> BranchInfo:
        tip, forked_at = self.store.tip(branch.name), branch.base or None
        return BranchInfo(branch.name, branch.parent, forked_at, tip.position, tip.hash, tip.time)

    def _lineage(self, at: Ref | None) -> Lineage:
        if at is None:
            return self.store.lineage(self.branch)
        lineage, position = self.store.resolve(parse_ref(at, self.branch))
        return lineage.up_to(position)

    def _entries(self, ref: Ref, at: Ref | None) -> tuple[Entries, int]:
        lineage, position = self._located(ref, at)
        return Entries(lineage), position

    def _located(self, ref: Ref, at: Ref | None) -> tuple[Lineage, int]:
        view = None if at is None else self._lineage(at)
        lineage, position = self.store.resolve(parse_ref(ref, view.branch if view else self.branch))
        if view and (position > view.head or view.owner(position) != lineage.owner(position)):
            raise MindlogError(f"{ref} is not in the history up to {at}", hint="drop --at")
        return view or lineage, position
