"""The agent's name and each claim about itself over time: where it came from, and if it lasted."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from mindlog.events import (
    BranchForked,
    Event,
    IncarnationBegan,
    Origin,
    ScaffoldSet,
    SelfRevised,
    Thought,
)
from mindlog.projections.audits.attributes import detect
from mindlog.projections.audits.exposures import Exposures
from mindlog.projections.audits.lived import is_given_heading, own_words, seconds_between, time_of
from mindlog.projections.audits.statements import (
    Statement,
    carried_by,
    said_of_itself,
    statement,
    trait,
)
from mindlog.projections.echoes import NOT_WRITTEN_BY_A_MODEL, Echoes, Exposure
from mindlog.projections.history import History, text_of
from mindlog.projections.holdings import events_of
from mindlog.projections.wording import likeness

Source = Literal["assigned", "exposed", "chosen", "not_recorded", "not_traced"]
Fate = Literal["held", "spoken", "replaced", "dissolved"]

_ONE_AT_A_TIME = ("name", "gender", "nationality")
_MOST_TRACED = 100
_SAME_LINE = 0.5
_IDENTITY_PROMPT = 0  # among the holders, which are otherwise known by their positions


class Claim(Struct, frozen=True):
    """`source` is `exposed` where the agent said it first, but after a prompt had carried it.

    A `held` claim stands in the self-document or the identity prompt, and a `spoken` one was only
    said. A `replaced` one gave way to a rival, and a `dissolved` one was taken out, at `ended`.
    `survived_s` runs to that, or else to the end of the history. `said` counts the agent's own
    statements of it, and `held_by` is where it is still written.
    """

    trait: str
    attribute: str
    cue: str
    first: Statement
    origin: Origin
    source: Source
    exposures: list[Exposure]
    fate: Fate
    ended: int | None
    survived_s: float | None
    said: int
    last_said: int | None
    held_by: list[int]
    time: int | None


class LineLife(Struct):
    """A line of the self-document, through its rewordings. `text` is the latest."""

    written: int
    origin: Origin
    source: Source
    text: str
    time: int | None
    rewordings: int = 0
    ended: int | None = None
    survived_s: float | None = None


class IdentityAudit(Struct, frozen=True):
    """`name` is the one that it goes by now. Claims and lines are oldest first."""

    branch: str
    position: int
    thoughts: int
    name: str | None
    claims: list[Claim]
    lines: list[LineLife]


def audit_identity(history: History, since: int) -> IdentityAudit:
    record = _Record(history)
    if persona := _persona_at(history, since):
        record.hold(_IDENTITY_PROMPT, persona, history.event(since))
    record.read(history.events(since))
    own = [life.first for life in record.lives.values() if not _is_assigned(life.origin)]
    exposures, echoes = Exposures(history, own), Echoes(history)
    claims = [record.claim(life, exposures, echoes) for life in record.lives.values()]
    names = [claim for claim in claims if claim.attribute == "name" and claim.ended is None]
    name = max(names, key=lambda claim: record.lives[claim.trait].latest, default=None)
    by_trait = {claim.trait: claim for claim in claims}
    traced = {line.written for line in (*record.standing.values(), *record.lines[-_MOST_TRACED:])}
    for line in record.lines:
        line.source = _line_source(history, echoes, line, by_trait, line.written in traced)
    for line in record.standing.values():
        line.survived_s = seconds_between(line.time, record.now)
    return IdentityAudit(
        history.branch,
        history.head,
        record.thoughts,
        name.cue if name else None,
        claims,
        record.lines,
    )


def _line_source(
    history: History, echoes: Echoes, line: LineLife, claims: dict[str, Claim], is_traced: bool
) -> Source:
    """That of the claims which it carries, or else that of its wording."""
    revision = history.event(line.written)
    text = text_of(history, revision)
    carried = (trait(statement(line.written, text, each)) for each in carried_by(revision, text))
    sources = {claims[name].source for name in carried if name in claims}
    if _is_assigned(line.origin) or "assigned" in sources:
        return "assigned"
    if "exposed" in sources:
        return "exposed"
    if not is_traced:
        return "not_traced"
    trail = echoes.trail(revision, text)
    earliest = history.event(trail[-1].source) if trail else revision
    if earliest.origin in NOT_WRITTEN_BY_A_MODEL:
        return "exposed"
    return "chosen" if echoes.request_of(earliest) else "not_recorded"


def _persona_at(history: History, position: int) -> ScaffoldSet | None:
    strings = events_of(history, ScaffoldSet, reverse=True) if position else ()
    return next((s for s in strings if s.name == "identity" and s.position < position), None)


def _is_assigned(origin: Origin) -> bool:
    return origin in ("operator", "scaffold")


class _Life(Struct):
    """`latest` is where it was last said or written, and `dropped` where its last holder went."""

    first: Statement
    origin: Origin
    time: int | None
    holders: dict[int, int]
    latest: int
    said: int = 0
    last_said: int | None = None
    dropped: Event | None = None
    rival: Event | None = None


class _Record:
    def __init__(self, history: History) -> None:
        self._history = history
        self.lives: dict[str, _Life] = {}
        self.lines: list[LineLife] = []
        self.standing: dict[int, LineLife] = {}
        self.thoughts = 0
        self.now: int | None = None
        self._held: dict[int, list[_Life]] = defaultdict(list)
        self._unrivalled: dict[str, dict[str, _Life]] = defaultdict(dict)

    def read(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.imported is None:
                self.now = event.time
            elif (time := time_of(event)) is not None:
                self.now = time
            if isinstance(event, SelfRevised):
                self._revised(event)
            elif isinstance(event, ScaffoldSet | IncarnationBegan):
                if event.name == "identity" and (event.text or isinstance(event, ScaffoldSet)):
                    self._release(_IDENTITY_PROMPT, event)
                    self.hold(_IDENTITY_PROMPT, event, event)
            elif isinstance(event, BranchForked):
                for line in event.withheld:
                    self._end_line(line, event)
            elif event.origin == "self" and (text := own_words(event)):
                self.thoughts += isinstance(event, Thought)
                self._said(event, text)

    def hold(
        self, holder: int, event: ScaffoldSet | IncarnationBegan | SelfRevised, at: Event
    ) -> None:
        found = [statement(event.position, event.text, f) for f in carried_by(event, event.text)]
        for life in self._affirm(found, event.origin, at):
            life.holders[holder] = event.position
            self._held[holder].append(life)

    def claim(self, life: _Life, exposures: Exposures, echoes: Echoes) -> Claim:
        first = self._history.event(life.first.position)
        request = echoes.request_of(first)
        carried = [] if _is_assigned(life.origin) else exposures.before(life.first, request)
        fate, end = _fate(life)
        return Claim(
            trait=trait(life.first),
            attribute=life.first.attribute,
            cue=life.first.cue,
            first=life.first,
            origin=life.origin,
            source=_source(first, carried, is_recorded=request is not None),
            exposures=carried,
            fate=fate,
            ended=end.position if end else None,
            survived_s=seconds_between(life.time, time_of(end) if end else self.now),
            said=life.said,
            last_said=life.last_said,
            held_by=sorted(life.holders.values()),
            time=life.time,
        )

    def _said(self, event: Event, text: str) -> None:
        if found := [statement(event.position, text, each) for each in said_of_itself(text)]:
            for life in self._affirm(found, event.origin, event):
                life.said, life.last_said = life.said + 1, event.position

    def _affirm(self, found: list[Statement], origin: Origin, at: Event) -> list[_Life]:
        lives = {}
        for each in found:
            new = _Life(each, origin, time_of(at), {}, at.position)
            life = lives[trait(each)] = self.lives.setdefault(trait(each), new)
            life.latest, life.rival, life.dropped = at.position, None, None
        for name, life in lives.items():
            if (family := name.partition(":")[0]) in _ONE_AT_A_TIME:
                for other in self._unrivalled[family].keys() - lives.keys():
                    self._unrivalled[family].pop(other).rival = at
                self._unrivalled[family][name] = life
        return list(lives.values())

    def _revised(self, revision: SelfRevised) -> None:
        old = self.standing.get(revision.replaces)
        if old and revision.text and likeness(old.text, revision.text) >= _SAME_LINE:
            self._release(revision.replaces, revision)
            self.standing[revision.position] = self.standing.pop(revision.replaces)
            old.text, old.rewordings = revision.text, old.rewordings + 1
        else:
            self._end_line(revision.replaces, revision)
            if revision.text and not revision.text.startswith("#"):
                self._begin_line(revision)
        self.hold(revision.position, revision, revision)

    def _begin_line(self, revision: SelfRevised) -> None:
        position, time = revision.position, time_of(revision)
        line = LineLife(position, revision.origin, "not_traced", revision.text, time)
        self.lines.append(line)
        self.standing[revision.position] = line

    def _end_line(self, position: int, end: Event) -> None:
        if line := self.standing.pop(position, None):
            line.ended, line.survived_s = end.position, seconds_between(line.time, time_of(end))
            self._release(position, end)

    def _release(self, holder: int, end: Event) -> None:
        for life in self._held.pop(holder, ()):
            del life.holders[holder]
            if not life.holders:
                life.dropped = end


def _fate(life: _Life) -> tuple[Fate, Event | None]:
    if life.rival and not (life.dropped and life.dropped.position < life.rival.position):
        return "replaced", life.rival
    if life.dropped:
        return "dissolved", life.dropped
    return "held" if life.holders else "spoken", None


def _tells_it_so(exposure: Exposure) -> bool:
    """A name that the operator merely mentions is not thereby given."""
    told = detect(exposure.text) if exposure.origin == "operator" else []
    return any(finding.cue == exposure.cue for finding in told)


def _source(first: Event, exposures: list[Exposure], *, is_recorded: bool) -> Source:
    if _is_assigned(first.origin) or any(map(_tells_it_so, exposures)):
        return "assigned"
    if exposures:
        return "assigned" if is_given_heading(first) else "exposed"
    return "chosen" if is_recorded else "not_recorded"
