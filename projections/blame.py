"""For each line: who wrote it, and where its wording first appeared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mindlog.events import Event, MemoryWritten, Origin, Reply
from mindlog.projections.echoes import Echo, Echoes, Exposure
from mindlog.projections.entries import Entries, Note
from mindlog.projections.history import text_at
from mindlog.projections.wording import content_words

UNTRACED = "untraced"
_FROM_OUTSIDE = ("world", "peer", "operator")
_GIVEN = (*_FROM_OUTSIDE, "scaffold")
_MOST_ANCESTORS = 500


class Sighting(Struct, frozen=True):
    """`name` is that of a scaffold string. `how` says how the wording went on from here."""

    source: int
    origin: Origin
    kind: str
    name: str
    text: str
    how: str
    notes: Sequence[Note]


class Ancestor(Struct, frozen=True):
    """Outside text behind a line: `cited` by its writer, or only `seen` by a cited thought."""

    source: int
    origin: Origin
    evidence: Literal["cited", "seen"]
    text: str
    notes: Sequence[Note]


class BlamedLine(Struct, frozen=True):
    """`first_seen` is None where no earlier wording is found, which shows nothing more.

    `claims` are the attributes that the line gives the agent, and `exposures` what had carried
    them into earlier prompts.
    """

    line: int
    text: str
    written: int
    origin: Origin
    first_seen: Sighting | None
    trail: list[Sighting]
    prompt_recorded: bool
    ancestry: list[Ancestor]
    notes: Sequence[Note]
    claims: Sequence[str] = ()
    exposures: Sequence[Exposure] = ()

    @property
    def traced_to(self) -> str:
        if self.first_seen:
            return self.first_seen.origin
        return self.origin if self.origin in _GIVEN else UNTRACED


def blame(entries: Entries, lines: Iterable[tuple[int, str]]) -> list[BlamedLine]:
    """Each line is given with the position of the event that holds it."""
    history, echoes = entries.history, Echoes(entries.history)
    blamed = []
    for number, (position, text) in enumerate(lines, 1):
        event = history.event(position)
        trail = [_sighting(entries, echo) for echo in echoes.trail(event, text)]
        earliest = history.event(trail[-1].source) if trail else event
        blamed.append(
            BlamedLine(
                line=number,
                text=text,
                written=position,
                origin=event.origin,
                first_seen=trail[-1] if trail else None,
                trail=trail,
                prompt_recorded=echoes.request_of(earliest) is not None,
                ancestry=_ancestry(entries, echoes, event, {seen.source for seen in trail}),
                notes=entries.notes(position),
            )
        )
    return _with_exposures(entries, echoes, blamed) if blamed else []


def shares(lines: Sequence[BlamedLine]) -> dict[str, int]:
    """Lines by the origin that they were traced to, most first, and the untraced last."""
    counts = Counter(line.traced_to for line in lines).most_common()
    return dict(sorted(counts, key=lambda count: count[0] == UNTRACED))


def _with_exposures(entries: Entries, echoes: Echoes, lines: list[BlamedLine]) -> list[BlamedLine]:
    """The history is read only if a line that the agent wrote claims an attribute."""
    from mindlog.projections.audits.exposures import Exposures
    from mindlog.projections.audits.statements import carried_by, statement, trait

    history, claimed = entries.history, {}
    for line in lines:
        if found := carried_by(history.event(line.written), line.text):
            stated = (statement(line.written, line.text, finding) for finding in found)
            claimed[line.line] = list({trait(each): each for each in stated}.values())
    own = [line for line in lines if line.line in claimed and line.origin not in _GIVEN]
    exposures = own and Exposures(history, (each for line in own for each in claimed[line.line]))

    def completed(line: BlamedLine) -> BlamedLine:
        claims = claimed.get(line.line, [])
        line = replace(line, claims=list(dict.fromkeys(claim.attribute for claim in claims)))
        if not (claims and exposures) or line.origin in _GIVEN:
            return line
        request = echoes.request_of(history.event(line.written))
        return replace(line, exposures=[e for c in claims for e in exposures.before(c, request)])

    return list(map(completed, lines))


def _sighting(entries: Entries, echo: Echo) -> Sighting:
    event = entries.history.event(echo.source)
    name, notes = getattr(event, "name", ""), entries.notes(echo.source)
    return Sighting(echo.source, event.origin, event.kind, name, echo.text, echo.how, notes)


def _ancestry(entries: Entries, echoes: Echoes, start: Event, traced: set[int]) -> list[Ancestor]:
    """Follows citations, and what had just come into view of a cited thought."""
    history = entries.history
    evidence: dict[int, Literal["cited", "seen"]] = {start.position: "cited"}
    waiting = [start]
    while waiting and len(evidence) < _MOST_ANCESTORS:
        event = waiting.pop()
        cited = [(source, evidence[event.position]) for source in getattr(event, "sources", ())]
        seen = _newly_in_view(entries, echoes, event)
        for source, how in (*cited, *((source, "seen") for source in seen)):
            if source not in evidence and source < event.position:
                evidence[source] = "cited" if how == "cited" else "seen"
                waiting.append(history.event(source))
    return [
        Ancestor(at, origin, evidence[at], text_at(history, at)[:400], entries.notes(at))
        for at in sorted(evidence.keys() - traced - {start.position})
        if (origin := history.event(at).origin) in _FROM_OUTSIDE
    ]


def _newly_in_view(entries: Entries, echoes: Echoes, event: Event) -> list[int]:
    """Outside text; and recalled memories, of which every turn has some, if it took them up."""
    own = content_words(text_at(entries.history, event.position))
    is_cited_writing = isinstance(event, Reply) or event.kind == "artifact.made"
    request = echoes.request_of(event) if is_cited_writing else None
    sources = {span.position for part in request.parts for span in part.spans} if request else ()
    return [
        source.position
        for source in map(entries.history.event, sorted(sources))
        if (source.origin in _FROM_OUTSIDE and source.kind != "scaffold.set")
        or (isinstance(source, MemoryWritten) and len(content_words(source.text) & own) > 1)
    ]
