"""The thinker's context, and the turn that is under way."""

from msgspec import Struct, field

from mindlog.events import (
    ActionFinished,
    BranchForked,
    BudgetExhausted,
    ClockTicked,
    ContextFilled,
    ModelFailed,
    ModelRequested,
    OperatorSaid,
    RunnerClaimed,
    RunnerStopped,
    ScaffoldSet,
    SettingChanged,
    Thought,
)
from mindlog.projections.folding import on


class Context(Struct):
    """The prompt of `request`, followed by `thought`. `opened` last stated the system part."""

    request: int = 0
    thought: int = 0
    opened: int = 0
    tokens: int = 0
    withheld: list[int] = field(default_factory=list)


class Monologue(Struct):
    context: Context = field(default_factory=Context)
    unheard: list[int] = field(default_factory=list)
    tick: int = 0
    first_attempt: int = 0
    last_attempt: int = 0
    reopening: bool = False
    turns: int = 0
    thoughts: int = 0
    last_failure: int = 0
    failures_in_a_row: int = 0
    refusals_in_a_row: int = 0
    full: bool = False

    @on(OperatorSaid, ActionFinished)
    def _happened(self, news: OperatorSaid | ActionFinished) -> None:
        self.unheard.append(news.position)

    @on(ClockTicked)
    def _ticked(self, tick: ClockTicked) -> None:
        self.tick, self.first_attempt = tick.position, 0

    @on(ModelRequested)
    def _requested(self, request: ModelRequested) -> None:
        if self.tick and request.cause == self.tick:
            self.last_attempt = request.position
            if not request.attempt:
                self.first_attempt, self.reopening = request.position, not request.keep

    @on(Thought)
    def _thought(self, thought: Thought) -> None:
        self.tick = self.failures_in_a_row = self.refusals_in_a_row = 0
        self.turns += 1
        self.thoughts += 1
        self.full = thought.stop == "model_context_window_exceeded"
        if thought.cause != self.last_attempt or not thought.text.strip():
            return
        usage = thought.usage
        opened = self.first_attempt if self.reopening else self.context.opened
        tokens = usage.prompt + usage.output if usage else 0
        self.context = Context(thought.cause, thought.position, opened, tokens)
        if self.unheard:
            self.unheard = [news for news in self.unheard if news > self.first_attempt]

    @on(ModelFailed)
    def _failed(self, failure: ModelFailed) -> None:
        if failure.cause == self.last_attempt and not failure.will_retry:
            self.tick, self.last_failure = 0, failure.position
            self.turns += 1
            self.failures_in_a_row += 1
            self.refusals_in_a_row += failure.reason == "refusal"
            self.full = failure.reason == "context"

    @on(ContextFilled)
    def _filled(self, _: ContextFilled) -> None:
        self.tick, self.full = 0, True

    @on(SettingChanged, ScaffoldSet)
    def _reconfigured(self, _: SettingChanged | ScaffoldSet) -> None:
        self.full = False

    @on(BudgetExhausted)
    def _exhausted(self, _: BudgetExhausted) -> None:
        if not self.first_attempt:
            self.tick = 0

    @on(RunnerClaimed, RunnerStopped)
    def _changed_hands(self, _: RunnerClaimed | RunnerStopped) -> None:
        self.tick = self.failures_in_a_row = self.refusals_in_a_row = 0

    @on(BranchForked)
    def _forked(self, fork: BranchForked) -> None:
        self.tick, self.full = 0, False
        if fork.blank:
            self.context, self.unheard, self.thoughts = Context(), [], 0
        self.context.withheld += fork.withheld
        self.unheard = [news for news in self.unheard if news not in fork.withheld]
