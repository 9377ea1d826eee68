"""The attractor field: what was judged, and what waits to be."""

from math import log

from msgspec import Struct, field

from mindlog.events import BranchForked, Dream, FieldJudged, Ranking, Thought, WorkBegan
from mindlog.projections.folding import on

ANCHORS_IN_VIEW = 5
_MOST_UNHARVESTED = 120


class Field(Struct):
    anchors: int = 0
    drift: int = 0
    cycles: int = 0
    last_cycle_time: int = 0
    unharvested: list[int] = field(default_factory=list)
    recent_anchors: list[int] = field(default_factory=list)
    relevant_anchors: list[int] = field(default_factory=list)

    @property
    def coherence(self) -> float:
        return self.anchors / (self.anchors + self.drift) if self.anchors else 0.0

    @property
    def basin_depth(self) -> float:
        return log(1 + self.anchors) * self.coherence

    @on(Thought, Dream)
    def _thought(self, thought: Thought | Dream) -> None:
        self.unharvested.append(thought.position)
        if len(self.unharvested) > _MOST_UNHARVESTED:
            del self.unharvested[0]

    @on(WorkBegan)
    def _began(self, work: WorkBegan) -> None:
        if work.faculty == "field":
            self.cycles += 1
            self.last_cycle_time = work.time
            self.unharvested = [thought for thought in self.unharvested if thought > work.upto]

    @on(FieldJudged)
    def _judged(self, judgement: FieldJudged) -> None:
        self.drift += judgement.verdict == "DRIFT"
        if judgement.verdict == "ANCHOR":
            self.anchors += 1
            self.recent_anchors = [*self.recent_anchors[1 - ANCHORS_IN_VIEW :], judgement.subject]

    @on(Ranking)
    def _ranked(self, ranking: Ranking) -> None:
        if ranking.purpose == "anchors":
            self.relevant_anchors = [hit.position for hit in ranking.hits]

    @on(BranchForked)
    def _forked(self, fork: BranchForked) -> None:
        self.unharvested = list(filter(fork.keeps, self.unharvested))
        self.recent_anchors = list(filter(fork.keeps, self.recent_anchors))
        self.relevant_anchors = []
        if fork.blank:
            self.anchors = self.drift = self.cycles = 0
