"""The one function from a history to its next decision."""

from collections.abc import Callable

from mindlog.domain import actions, calls, intents, interview, monologue
from mindlog.domain.mind import Mind
from mindlog.events import Decision

RULES = 1
"""Raised by any release that would decide differently on some recorded history."""

_FACULTIES: tuple[Callable[[Mind], Decision | None], ...] = (
    calls.close_orphan,
    calls.retry,
    intents.find_intent,
    actions.dispatch,
    actions.advance,
    interview.answer,
    monologue.think,
)


def decide(mind: Mind) -> Decision | None:
    for faculty in _FACULTIES:
        if decision := faculty(mind):
            return decision
    return None
