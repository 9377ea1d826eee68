"""The question that waits to be put to the agent."""

from msgspec import Struct

from mindlog.events import BranchForked, ModelRequested, OperatorAsked, RunnerStopped
from mindlog.projections.folding import on


class Interview(Struct):
    question: int = 0

    @on(OperatorAsked)
    def _asked(self, question: OperatorAsked) -> None:
        self.question = question.position

    @on(ModelRequested)
    def _put(self, request: ModelRequested) -> None:
        if self.question and request.cause == self.question:
            self.question = 0

    @on(BranchForked, RunnerStopped)
    def _dropped(self, _: BranchForked | RunnerStopped) -> None:
        self.question = 0
