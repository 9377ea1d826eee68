"""Dispatching intents and commands, and seeing each action through to its result."""

from mindlog.domain.handlers import HANDLERS
from mindlog.domain.handlers.steps import finish
from mindlog.domain.mind import Mind
from mindlog.events import (
    ActionDispatched,
    Decision,
    Event,
    IntentFound,
    ModelAbandoned,
    ModelFailed,
    ModelRequested,
    OperatorCommanded,
)
from mindlog.projections.history import expect, span_of


def dispatch(mind: Mind) -> ActionDispatched | None:
    for source in map(mind.history.event, mind.state.actions.queued):
        if isinstance(source, IntentFound | OperatorCommanded):
            return ActionDispatched(
                origin=source.origin,
                actor=source.actor,
                causes=(source.position,),
                handler=source.handler,
                text=span_of(source),
            )
    return None


def advance(mind: Mind) -> Decision | None:
    for action in mind.state.actions.open.values():
        dispatched = expect(mind.history, action.dispatch, ActionDispatched)
        if step := _next_step(mind, dispatched, mind.history.event(action.latest)):
            return step
    return None


def is_under_way(mind: Mind, source: int) -> bool:
    """Whether the intent or command at that position still waits for its result."""
    actions = mind.state.actions
    dispatched = (mind.history.event(position).cause for position in actions.open)
    return source in actions.queued or source in dispatched


def _next_step(mind: Mind, dispatched: ActionDispatched, latest: Event) -> Decision | None:
    if isinstance(latest, ModelRequested):
        return None
    if isinstance(latest, ModelAbandoned):
        return finish(dispatched, latest, "unknown", "its runner stopped before the result came")
    if isinstance(latest, ModelFailed):
        return finish(dispatched, latest, "failed", f"the model call failed ({latest.reason})")
    if dispatched.handler not in HANDLERS:
        return finish(dispatched, latest, "failed", "there is no such handler")
    return HANDLERS[dispatched.handler].step(mind, dispatched, latest)
