"""Intents and commands on their way to a result."""

from msgspec import Struct, field

from mindlog.events import (
    ActionDispatched,
    ActionFinished,
    ArtifactMade,
    BranchForked,
    IntentFound,
    ModelAbandoned,
    ModelFailed,
    ModelReplied,
    ModelRequested,
    OperatorCommanded,
    RunnerClaimed,
    SettingChanged,
    Thought,
)
from mindlog.projections.folding import on


class Action(Struct):
    """`latest` is the last step taken for the dispatch: a request, its end, or an artifact."""

    dispatch: int
    latest: int


class Actions(Struct):
    thought_to_parse: int = 0
    intents_found: int = 0
    queued: list[int] = field(default_factory=list)
    open: dict[int, Action] = field(default_factory=dict)
    outcomes: dict[str, int] = field(default_factory=dict)
    artifacts: int = 0

    @on(Thought)
    def _thought(self, thought: Thought) -> None:
        self.thought_to_parse, self.intents_found = thought.position, 0

    @on(RunnerClaimed, SettingChanged)
    def _rules_may_differ(self, _: RunnerClaimed | SettingChanged) -> None:
        self.thought_to_parse = 0

    @on(IntentFound)
    def _found(self, intent: IntentFound) -> None:
        self.intents_found += 1
        self.queued.append(intent.position)

    @on(OperatorCommanded)
    def _commanded(self, command: OperatorCommanded) -> None:
        self.queued.append(command.position)

    @on(ActionDispatched)
    def _dispatched(self, dispatch: ActionDispatched) -> None:
        self.queued = [waiting for waiting in self.queued if waiting != dispatch.cause]
        self.open[dispatch.position] = Action(dispatch.position, dispatch.position)

    @on(ModelRequested)
    def _requested(self, request: ModelRequested) -> None:
        if self.open and (action := self.open.get(request.cause)):
            action.latest = request.position

    @on(ModelReplied, ModelFailed, ModelAbandoned)
    def _call_ended(self, end: ModelReplied | ModelFailed | ModelAbandoned) -> None:
        if isinstance(end, ModelFailed) and end.will_retry:
            return
        for action in self.open.values():
            if action.latest == end.cause:
                action.latest = end.position

    @on(ArtifactMade)
    def _made(self, artifact: ArtifactMade) -> None:
        self.artifacts += 1
        if action := self.open.get(artifact.action):
            action.latest = artifact.position

    @on(ActionFinished)
    def _finished(self, result: ActionFinished) -> None:
        self.open.pop(result.action, None)
        self.outcomes[result.outcome] = self.outcomes.get(result.outcome, 0) + 1

    @on(BranchForked)
    def _forked(self, fork: BranchForked) -> None:
        self.thought_to_parse, self.queued, self.open = 0, [], {}
        if fork.blank:
            self.outcomes, self.artifacts = {}, 0
