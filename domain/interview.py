"""A question is put to the agent in its own context. The answer is never parsed."""

from mindlog.domain.calls import may_call
from mindlog.domain.context import continuation
from mindlog.domain.mind import Mind
from mindlog.domain.prompts import Draft, part
from mindlog.events import ModelRequested
from mindlog.projections.history import span_of


def answer(mind: Mind) -> ModelRequested | None:
    question = mind.state.interview.question
    if not question:
        return None
    draft = Draft(mind, "interview")
    if not may_call(mind, draft.model):
        return None
    asked = draft.fill("interview.question", question=[span_of(mind.history.event(question))])
    return continuation(draft, question, [part("user", asked)])
