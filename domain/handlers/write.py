"""Writes a piece in Markdown."""

from mindlog.domain.calls import may_call
from mindlog.domain.handlers.steps import Handler, finish
from mindlog.domain.mind import Mind
from mindlog.domain.prompts import Draft, part
from mindlog.events import (
    ActionDispatched,
    ArtifactMade,
    Decision,
    Event,
    IntentFound,
    ModelReplied,
    ModelRequested,
)
from mindlog.projections.history import span_of


def _step(mind: Mind, dispatch: ActionDispatched, latest: Event) -> Decision | None:
    if isinstance(latest, ActionDispatched):
        return _request(Draft(mind, "writer"), dispatch)
    if not isinstance(latest, ModelReplied):
        return finish(dispatch, latest, "ok")
    if not latest.text.strip():
        return finish(dispatch, latest, "failed", "the writer's reply was empty")
    return ArtifactMade(
        origin="self",
        actor="handler:write",
        causes=(latest.position,),
        action=dispatch.position,
        handler="write",
        media_type="text/markdown",
        text=span_of(latest),
    )


def _request(draft: Draft, dispatch: ActionDispatched) -> ModelRequested | None:
    if not may_call(draft.mind, draft.model):
        return None
    history, brief = draft.mind.history, [span_of(dispatch)]
    source = history.event(dispatch.cause)
    if isinstance(source, IntentFound):
        thought = [span_of(history.event(source.cause))]
        task = draft.fill("write.intent", thought=thought, intent=brief)
    else:
        task = draft.fill("write.command", command=brief)
    system = draft.system(draft.fill("write.system"))
    return draft.request(dispatch.position, [system, part("user", task)])


HANDLER = Handler(("writer",), _step)
