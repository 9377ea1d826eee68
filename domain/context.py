"""The thinker's context: it only grows, so each request keeps all of the one before."""

from collections.abc import Sequence

from mindlog.domain.backends import backend_of
from mindlog.domain.mind import Mind
from mindlog.domain.prompts import Draft, max_tokens, part
from mindlog.domain.sentences import finished_length
from mindlog.events import ModelRequested, Part, Span, Thought
from mindlog.projections.history import expect
from mindlog.projections.prompts import parts_of

# The last thought, a question put to the agent and its answer must still fit in the window.
_REPLIES_OF_HEADROOM = 4
_CACHE_LIFETIMES = ((240, "5m"), (3300, "1h"))


def context_limit(mind: Mind) -> int | None:
    model = mind.model("thinker")
    limit = int(mind.number("context_tokens")) or backend_of(model).context_tokens
    if window := mind.state.calls.windows.get(model):
        room = window - _REPLIES_OF_HEADROOM * max_tokens(mind, "thinker", model)
        limit = min(limit or room, max(room, window // 2))
    return limit or None


def continuation(draft: Draft, cause: int, new_parts: Sequence[Part]) -> ModelRequested:
    """A request for the context so far, followed by the new parts."""
    mind, context = draft.mind, draft.mind.state.monologue.context
    system = draft.system(draft.fill("monologue.system"), draft.verbatim("monologue.examples"))
    cache = _cache_lifetime(mind)
    if not context.request:
        return draft.request(cause, [system, *new_parts], cache=cache)
    last = expect(mind.history, context.request, ModelRequested)
    thought = expect(mind.history, context.thought, Thought)
    spoken = part("assistant", [_finished_part(thought)])
    opening = expect(mind.history, context.opened, ModelRequested).parts[0]
    if opening == system and not context.withheld:
        return draft.request(
            cause,
            [spoken, *new_parts],
            extends=last.position,
            keep=last.length,
            kept_tokens=thought.usage.prompt if thought.usage else last.estimate,
            cache=cache,
        )
    earlier = _without([*parts_of(mind.history, last)[1:], spoken], set(context.withheld))
    return draft.request(cause, [system, *earlier, *new_parts], cache=cache)


def _finished_part(thought: Thought) -> Span:
    """Shown a thought that breaks off, a small model goes on with its last sentence."""
    end = finished_length(thought)
    return Span(
        thought.position, "text", 0, end if thought.text[:end].strip() else len(thought.text)
    )


def _without(parts: list[Part], withheld: set[int]) -> list[Part]:
    return [kept for kept in parts if withheld.isdisjoint(span.position for span in kept.spans)]


def _cache_lifetime(mind: Mind) -> str:
    """The shortest lifetime that lasts to the next tick. One that would lapse is not paid for."""
    gap = 0 if mind.state.claim.fast else mind.number("tick_seconds")
    return next((lifetime for longest, lifetime in _CACHE_LIFETIMES if gap <= longest), "")
