"""The one function from a history to its next decision."""

from collections.abc import Callable

from mindlog.domain import actions, calls, intents, monologue, rest, work
from mindlog.domain.mind import Mind
from mindlog.domain.ports import Query
from mindlog.events import Decision

RULES = 1
"""Raised by any release that would decide differently on some recorded history."""

_IN_ORDER: tuple[Callable[[Mind], Decision | Query | None], ...] = (
    calls.close_orphan,
    calls.retry,
    intents.find_intent,
    work.advance,
    actions.dispatch,
    rest.nudge,
    work.begin_requested,
    monologue.think,
    work.begin_due,
)


def decide(mind: Mind) -> Decision | Query | None:
    """A `Query` must be answered by a ranking before anything else can be decided."""
    for rule in _IN_ORDER:
        if step := rule(mind):
            return step
    return None
