"""The field cycle by cycle, counted afresh from the log."""

from msgspec import Struct

from mindlog.events import FieldJudged, WorkBegan
from mindlog.projections.field import Tally
from mindlog.projections.history import History
from mindlog.projections.holdings import events_of


class Cycle(Struct):
    """`judged` is of this cycle alone. The other figures are the field's at its end."""

    cycle: int
    position: int
    time: int
    judged: Tally
    coherence: float
    basin_depth: float


def trend(history: History, since: int) -> tuple[Tally, list[Cycle]]:
    total, cycles = Tally(), list[Cycle]()
    for event in events_of(history, WorkBegan, FieldJudged):
        if event.position <= since:
            continue
        if isinstance(event, FieldJudged):
            total.count(event.verdict)
            if cycles:
                cycles[-1].judged.count(event.verdict)
        elif isinstance(event, WorkBegan) and event.faculty == "field":
            cycles.append(Cycle(len(cycles) + 1, event.position, event.time, Tally(), 0, 0))
        if cycles:
            cycles[-1].coherence, cycles[-1].basin_depth = figures(total)
    return total, cycles


def figures(tally: Tally) -> tuple[float, float]:
    """Coherence and basin depth, as they are shown."""
    return round(tally.coherence, 3), round(tally.basin_depth, 3)
