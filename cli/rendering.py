"""How an entry reads in a terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from mindlog import events
from mindlog.cli.terminal import Line, Styled, one_line, width
from mindlog.events.refs import DAY, SECOND, to_datetime
from mindlog.projections.audits.lived import time_of
from mindlog.projections.entries import Entry, Note

INDENT = " " * 8
_YEAR_10000 = 253_402_300_800 * SECOND

_DETAILS: dict[type[events.Event], Callable[[Any], str]] = {
    events.AgentCreated: lambda e: f"seed {e.seed}",
    events.BranchForked: lambda e: _joined(
        f"{e.branch} from {e.parent}@{e.position - 1}",
        "blank" if e.blank else "",
        f"without {ranges(e.withheld)}" if e.withheld else "",
    ),
    events.RunnerClaimed: lambda e: _joined(f"rules {e.rules}", "fast" if e.fast else ""),
    events.RunnerStopped: lambda e: e.reason,
    events.ClockTicked: lambda e: f"skipped {duration(e.skipped)}" if e.skipped else "",
    events.ContextFilled: lambda e: (
        f"{e.tokens:,} tokens would pass the limit of {e.limit:,}"
        if 0 < e.limit < e.tokens
        else "the model has no room for the prompt"
    ),
    events.ScaffoldSet: lambda e: e.name,
    events.SettingChanged: lambda e: f"{e.name} = {setting_text(e.value)}",
    events.ModelLoaded: lambda e: _joined(e.model, f"window {e.window:,}" if e.window else ""),
    events.ModelRequested: lambda e: _joined(
        e.role, e.model, f"attempt {e.attempt + 1}" if e.attempt else ""
    ),
    events.Thought: lambda e: f"cut off by {e.stop}" if e.is_cut else "",
    events.ModelReplied: lambda e: _joined(e.actor, f"cut off by {e.stop}" if e.is_cut else ""),
    events.ModelFailed: lambda e: _joined(e.reason, "will retry" if e.will_retry else ""),
    events.CallAbandoned: lambda e: f"request {e.cause}, outcome unknown",
    events.BudgetGranted: lambda e: f"{e.tokens:,} tokens",
    events.BudgetExhausted: lambda e: (
        f"the next call may take {e.needed:,} tokens; {e.spent:,} of {e.limit:,} are spent; "
        f"it renews at {timestamp((e.day + 1) * DAY)} UTC"
    ),
    events.OperatorCommanded: lambda e: e.handler,
    events.OperatorAnnotated: lambda e: f"{'retracts' if e.retraction else 'on'} {e.about}",
    events.IntentFound: lambda e: e.handler,
    events.ActionDispatched: lambda e: e.handler,
    events.ArtifactMade: lambda e: _joined(e.handler, e.media_type),
    events.ActionFinished: lambda e: _joined(e.handler, e.outcome),
    events.IntentDeclined: lambda e: _joined(e.handler, e.reason),
    events.HandlerRegistered: lambda e: _joined(e.name, e.source, "withdrawn" * e.withdrawn),
    events.WorkBegan: lambda e: _joined(e.faculty, "dry run" * e.dry_run),
    events.WorkEnded: lambda e: _joined(e.faculty, e.outcome),
    events.EffectRequested: lambda e: _joined(e.name, "outward" * e.outward),
    events.EffectReturned: lambda e: _joined(e.actor, e.outcome),
    events.RankingMade: lambda e: _ranked(e),
    events.MemoryRecalled: lambda e: _ranked(e),
    events.GoalChanged: lambda e: e.change if e.change == "set" else f"{e.change} {e.goal}",
    events.AttentionChanged: lambda e: _joined(e.change, e.skill),
    events.IdleBegan: lambda e: f"until {timestamp(e.until)} UTC",
    events.GateJudged: lambda e: e.verdict,
    events.ReviewOpened: lambda e: f"on {e.subject}",
    events.OperatorReviewed: lambda e: f"{'approves' if e.approved else 'refuses'} {e.cause}",
    events.OperatorRequested: lambda e: _joined(e.faculty, "dry run" * e.dry_run),
    events.MemoryStaged: lambda e: f"{e.category}, confidence {e.confidence:g}",
    events.MemoryDropped: lambda e: e.reason + (f" of {e.duplicate_of}" if e.duplicate_of else ""),
    events.MemoryWritten: lambda e: _joined(
        e.category, f"supersedes {e.supersedes}" if e.supersedes else ""
    ),
    events.MemoryRetracted: lambda e: f"retracts {e.memory}",
    events.SelfRevised: lambda e: (
        f"{'replaces' if e.text else 'removes'} {e.replaces}" if e.replaces else "adds"
    ),
    events.FieldJudged: lambda e: f"{e.verdict} for {e.subject}",
    events.Diagnostic: lambda e: f'{e.pattern} at {e.about} "{e.quote}"',
    events.DiagnosticRejected: lambda e: e.reason,
    events.IncarnationBegan: lambda e: _joined(
        f"number {e.number}", "old prompt kept" * (not e.text)
    ),
    events.MailSent: lambda e: f"to {e.to.removeprefix('@')}",
    events.MailReceived: lambda e: f"from {e.actor}",
    events.PeerMet: lambda e: e.name,
    events.FieldCalibrated: lambda e: f"threshold {e.threshold:.2f}",
    events.FieldPlanted: lambda e: e.place,
    events.ImportBegan: lambda e: e.format,
    events.TextImported: lambda e: e.name,
    events.HistoryRedacted: lambda e: f"{counted(e.masked, 'event')} masked",
    events.ExperimentDesigned: lambda e: f"{counted(e.pairs, 'pair')} from {e.source}",
    events.ExperimentScored: lambda e: _joined(*(c.verdict for c in e.comparisons[:1])),
}


def details(event: events.Event) -> str:
    """What an event says besides its text."""
    describe = _DETAILS.get(type(event))
    return one_line(describe(event)) if describe else ""


def row(entry: Entry) -> Iterator[Line]:
    """One line for the entry, cut to the terminal, and one for each note on it."""
    event = entry.event
    when, kind = timestamp(lived_at(event)), one_line(entry.kind, 40)
    summary = ": ".join(filter(None, (details(event), one_line(entry.text, width() or 400))))
    room = width() and max(width() - 58, 20)
    yield [
        f"{event.position:>6}  ",
        Styled(when, "dim"),
        Styled(f"  {event.origin:8} {kind:18}", event.origin),
        f" {one_line(summary, room) if room else summary}".rstrip(),
    ]
    yield from note_lines(entry.notes)


def rows(entries: Iterable[Entry]) -> Iterator[Line]:
    for entry in entries:
        yield from row(entry)


def block(entry: Entry, title: str, *, max_lines: int = 0, on: str = "") -> Iterator[Line]:
    """A heading with the entry's position and origin, and its text beneath."""
    ref = f"{on}@{entry.position}" if on else entry.position
    yield [
        f"{ref:>6}  ",
        Styled(one_line(title), "bold"),
        Styled(f"  {entry.origin}", entry.origin),
        Styled(f"  {timestamp(lived_at(entry.event))}{_source(entry.event)}", "dim"),
    ]
    yield from indented(entry.text, entry.origin, max_lines)
    yield from note_lines(entry.notes)


def indented(text: str, style: str, max_lines: int = 0) -> Iterator[Line]:
    """Behind a bar, so that no text can pass for a line of mindlog's own."""
    lines = text.strip("\r\n").replace("\r\n", "\n").split("\n") if text.strip() else []
    hidden = len(lines) - max_lines if max_lines else 0
    for line in lines[:max_lines] if hidden > 0 else lines:
        for part in _wrapped(line):
            yield [INDENT, Styled("│ ", "dim"), Styled(part, style)]
    if hidden > 0:
        yield [INDENT, Styled(f"│ … {counted(hidden, 'more line')}", "dim")]


def note_lines(notes: Sequence[Note], about: str = "") -> Iterator[Line]:
    for note in notes:
        label = "RETRACTED" if note.retraction else "note"
        yield [
            INDENT,
            Styled(f"{about}{label} at {note.position} ", "bad" if note.retraction else "operator"),
            f"by {one_line(note.actor)}: {one_line(note.text)}",
        ]


def text_diff(before: str, after: str) -> Iterator[Line]:
    from difflib import unified_diff

    old, new = (text.split("\n") if text else [] for text in (before, after))
    for line in list(unified_diff(old, new, lineterm="", n=1))[2:]:
        if not line.startswith("@@"):
            yield ["  ", Styled(line, {"+": "good", "-": "bad"}.get(line[0], "dim"))]


def table(lines: Sequence[Sequence[str]]) -> Iterator[Line]:
    cells = [[one_line(cell) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        yield "  ".join(map(str.ljust, line, widths)).rstrip()


def timestamp(time: int) -> str:
    """In UTC, and as a REF takes it."""
    return to_datetime(time).isoformat(timespec="seconds")[:19]


def duration(microseconds: int) -> str:
    seconds = microseconds / SECOND
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"


def setting_text(value: events.SettingValue) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "(not set)" if value is None else str(value)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def ranges(positions: Sequence[int], most: int = 8) -> str:
    """Positions as `4 7-9 12`, keeping the first and the last few."""
    runs = [
        [position for _, position in run]
        for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0])
    ]
    shown = [f"{run[0]}-{run[-1]}" if len(run) > 2 else " ".join(map(str, run)) for run in runs]
    return " ".join(shown if len(shown) <= most else [*shown[:2], "…", *shown[2 - most :]])


def lived_at(event: events.Event) -> int:
    """For an imported event, the time that its file gave, if any."""
    given = time_of(event)
    return given if given and 0 < given < _YEAR_10000 else event.time


def _source(event: events.Event) -> str:
    imported = event.imported
    return f"  {one_line(imported.file)}:{imported.row}" if imported and imported.row else ""


def _ranked(ranking: events.Ranking) -> str:
    hits = " ".join(str(hit.position) for hit in ranking.hits) or "nothing"
    return f"{ranking.purpose} by {ranking.method}: {hits}"


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _wrapped(line: str) -> list[str]:
    room = width() - len(INDENT) - 2
    if room <= 0 or len(line) <= room:
        return [line]
    from textwrap import wrap

    return wrap(line, room, replace_whitespace=False) or [""]
