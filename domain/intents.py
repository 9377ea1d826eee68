"""Recording the intents in the agent's latest thought."""

from mindlog.domain.mind import Mind
from mindlog.domain.parsing.intents import parse_intents
from mindlog.domain.sentences import finished_length
from mindlog.events import IntentFound, Thought
from mindlog.projections.history import expect


def find_intent(mind: Mind) -> IntentFound | None:
    actions = mind.state.actions
    if not actions.thought_to_parse or not mind.setting("intents"):
        return None
    thought = expect(mind.history, actions.thought_to_parse, Thought)
    for intent in parse_intents(thought.text[: finished_length(thought)])[actions.intents_found :]:
        return IntentFound(
            origin="self",
            actor="thinker",
            causes=(thought.position,),
            handler=intent.handler,
            start=intent.start,
            text=thought.text[intent.start : intent.end],
        )
    return None
