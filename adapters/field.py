"""The field, as the API shows it."""

from msgspec import Struct

from mindlog.adapters.reading import Reader, Ref
from mindlog.domain.field import chosen_anchors
from mindlog.domain.mind import Mind
from mindlog.projections.entries import Entries, Entry
from mindlog.projections.field_trend import Cycle, figures, trend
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


def field(agent: Reader, *, at: Ref | None = None) -> FieldView:
    lineage = agent._lineage(at)
    state, entries = lineage.state(), Entries(lineage)
    attractor = state.attractor
    return FieldView(
        attractor.anchors,
        attractor.drift,
        *figures(attractor),
        cycles=attractor.cycles,
        skipped=attractor.skipped,
        waiting=len(attractor.unharvested),
        trend=trend(lineage, state.experience.since)[1],
        in_view=list(map(entries.at, chosen_anchors(Mind(state, lineage)))),
        all_anchors=held(lineage, state.experience, "anchors"),
        calibration=entries.at(attractor.calibration) if attractor.calibration else None,
    )
