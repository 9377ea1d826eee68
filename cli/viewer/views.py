"""What each page shows, gathered from the API."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from mindlog import Entry, MindlogError
from mindlog.cli.viewer.vantage import Vantage
from mindlog.projections import timeline
from mindlog.projections.blame import BlamedLine
from mindlog.projections.history import index_term
from mindlog.projections.timeline import Axis, Selection

Values = dict[str, Any]

_INTERVENTIONS = 8
_WORDED = ("thought", "dream", "self.revised", "memory.written", "incarnation.began")


def overview(v: Vantage, artifacts: int) -> Values:
    status = v.agent.status(at=None if v.is_live else v.point)
    whole = Selection(0, v.head, story=True)
    return life(v, whole) | {
        "status": status,
        "lines": blamed_lines(v, v.head),
        "interventions": _interventions(v),
        "thoughts": v.latest(3, Selection(0, v.head, ("thought", "dream"))),
        "diagnostics": v.latest(3, Selection(0, v.head, ("diagnostic",))),
        "goals": v.agent.agenda(at=v.point),
        "made": v.latest(artifacts, Selection(0, v.head, ("artifact.made",))),
    }


def lanes(v: Vantage, selection: Selection, *, by_time: bool = True) -> Values:
    axis = timeline.axis(v.lineage, selection.after, selection.last, by_time=by_time)
    return {
        "axis": axis,
        "lanes": v.catalogue.lanes(selection, axis),
        "incarnations": list(_incarnations(v, axis)),
    }


def life(v: Vantage, selection: Selection, *, by_time: bool = True) -> Values:
    drawn = lanes(v, selection, by_time=by_time)
    return drawn | {"samples": v.source.survey.samples(v.lineage, drawn["axis"])}


def blamed_lines(v: Vantage, position: int) -> list[BlamedLine]:
    """Only what came before a line bears on its blame, so the lines are the key."""
    lines = tuple(v.lineage.up_to(position).state().self_document.lines)
    at = f"{v.branch}@{position}"
    return v.source.kept(("blame", v.branch, lines), lambda: v.agent.blame(at=at))


def event(v: Vantage, position: int) -> Values:
    entry, prompt = v.agent.show(position, at=v.point), None
    with suppress(MindlogError):  # it came from no prompt
        prompt = v.agent.prompt(position, at=v.point)
    return {
        "entry": entry,
        "why": v.agent.why(position, at=v.point),
        "prompt": prompt,
        "echoes": v.agent.blame(position, at=v.point) if entry.kind in _WORDED else [],
    }


def side_by_side(a: str, b: str) -> Iterator[tuple[bool, str | None, str | None]]:
    """Rows of two texts, each with whether it differs. None is a gap."""
    left, right = a.splitlines(), b.splitlines()
    for change, i, j, k, m in SequenceMatcher(None, left, right).get_opcodes():
        for pair in zip_longest(left[i:j], right[k:m]):
            yield change != "equal", *pair


def _interventions(v: Vantage) -> list[Entry]:
    """What the operator did once the agent had been set up."""
    set_up = next(v.lineage.find([index_term("clock.ticked", "runtime")]), 0)
    found = v.latest(_INTERVENTIONS, Selection(set_up, v.head, origins=("operator", "scaffold")))
    return found[::-1]


def _incarnations(v: Vantage, axis: Axis) -> Iterator[tuple[int, Entry]]:
    """The last that began in each bucket, by the bucket's index."""
    began = v.positions("incarnation.began")
    for index, bucket in enumerate(axis.buckets):
        if (count := bisect_right(began, bucket.last)) and began[count - 1] > bucket.after:
            yield index, v.at(began[count - 1])
