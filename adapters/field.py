"""The field, as the API shows it."""

from msgspec import Struct

from mindlog.adapters.reading import Reader, Ref
from mindlog.domain.field import chosen_anchors
from mindlog.domain.mind import Mind
from mindlog.projections.entries import Entries, Entry
from mindlog.projections.field_trend import Cycle, before_the_last, figures, trend
from mindlog.projections.holdings import held


class FieldView(Struct, frozen=True):
    """`in_view` are the anchors that prompts now hold, and `all_anchors` is oldest first."""

    anchors: int
    drift: int
    coherence: float
    basin_depth: float
    cycles: int
    skipped: int
    waiting: int
    trend: list[Cycle]
    in_view: list[Entry]
    all_anchors: list[int]
    calibration: Entry | None


def field(agent: Reader, *, last: int | None = None, at: Ref | None = None) -> FieldView:
    """With `last`, `trend` has only so many cycles, and `all_anchors` is left empty."""
    lineage = agent._lineage(at)
    state, entries = lineage.state(), Entries(lineage)
    attractor, after, before = state.attractor, state.experience.since, None
    if last is not None and last < attractor.cycles:
        after = before_the_last(lineage, last) if last > 0 else lineage.head
        before = lineage.up_to(after).state().attractor
    return FieldView(
        attractor.anchors,
        attractor.drift,
        *figures(attractor),
        cycles=attractor.cycles,
        skipped=attractor.skipped,
        waiting=len(attractor.unharvested),
        trend=trend(lineage, after, before)[1],
        in_view=list(map(entries.at, chosen_anchors(Mind(state, lineage)))),
        all_anchors=held(lineage, state.experience, "anchors") if last is None else [],
        calibration=entries.at(attractor.calibration) if attractor.calibration else None,
    )


def all_anchors(agent: Reader, view: FieldView, at: Ref | None) -> list[Entry]:
    return list(map(Entries(agent._lineage(at)).at, view.all_anchors))
