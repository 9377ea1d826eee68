"""Work of several steps: each action, and each round of a faculty."""

from msgspec import Struct, field

from mindlog import events
from mindlog.events import (
    ActionDispatched,
    ActionFinished,
    BranchForked,
    EffectRequested,
    Event,
    ModelFailed,
    ModelRequested,
    OperatorAsked,
    OperatorChatted,
    OperatorRequested,
    OperatorReviewed,
    ReviewOpened,
    WorkBegan,
    WorkEnded,
)
from mindlog.projections.folding import on

_NO_STEPS = {ActionDispatched, ActionFinished, WorkBegan, WorkEnded, events.IdleNudged}


class Jobs(Struct):
    """A job is known by the event that opened it. An event caused by one of its own is a step.

    `ready` jobs wait for nothing. `requested` holds what the operator wants begun.
    """

    steps: dict[int, list[int]] = field(default_factory=dict)
    members: dict[int, int] = field(default_factory=dict)
    ready: list[int] = field(default_factory=list)
    faculties: dict[int, str] = field(default_factory=dict)
    requested: list[int] = field(default_factory=list)
    reviews: dict[int, bool] = field(default_factory=dict)

    def is_busy(self, faculty: str) -> bool:
        return faculty in self.faculties.values()

    @on(OperatorAsked, OperatorChatted, OperatorRequested)
    def _requested(self, request: Event) -> None:
        if not request.imported:
            self.requested.append(request.position)

    @on(ActionDispatched, WorkBegan)
    def _opened(self, opener: ActionDispatched | WorkBegan) -> None:
        if opener.imported:
            return
        job = opener.position
        self.steps[job], self.members[job] = [], job
        self.ready.append(job)
        if isinstance(opener, WorkBegan):
            self.faculties[job] = opener.faculty
            self.requested = [request for request in self.requested if request != opener.cause]

    @on(events.Decision, events.Outcome, events.EffectReturned, events.Ranking)
    def _stepped(self, event: Event) -> None:
        if self.members and event.causes and type(event) not in _NO_STEPS:
            job = self.members.get(event.causes[0]) or self.members.get(event.causes[-1])
            if job:
                self._add(job, event)

    @on(ReviewOpened)
    def _held(self, review: ReviewOpened) -> None:
        self.reviews[review.position] = review.holds

    @on(OperatorReviewed)
    def _reviewed(self, answer: OperatorReviewed) -> None:
        holds = self.reviews.pop(answer.cause, None)
        if holds and answer.cause in self.members:
            self._add(self.members[answer.cause], answer)
        elif holds is not None and answer.approved:
            self.requested.append(answer.position)

    @on(ActionFinished, WorkEnded)
    def _ended(self, end: ActionFinished | WorkEnded) -> None:
        job = end.work if isinstance(end, WorkEnded) else end.action
        if self.steps.pop(job, None) is not None:
            self.members = {event: owner for event, owner in self.members.items() if owner != job}
            self.ready = [other for other in self.ready if other != job]
            self.faculties.pop(job, None)

    @on(BranchForked)
    def _forked(self, _: BranchForked) -> None:
        self.steps, self.members, self.faculties, self.reviews = {}, {}, {}, {}
        self.ready, self.requested = [], []

    def _add(self, job: int, event: Event) -> None:
        self.members[event.position] = job
        if isinstance(event, ModelRequested) and event.attempt:
            return
        if isinstance(event, ModelFailed) and event.will_retry:
            return
        self.steps[job].append(event.position)
        waits = isinstance(event, ModelRequested | EffectRequested) or (
            isinstance(event, ReviewOpened) and event.holds
        )
        if waits and job in self.ready:
            self.ready.remove(job)
        elif not waits and job not in self.ready:
            self.ready.append(job)
