"""Refolding a history from its first event, and deriving its decisions again."""

from typing import Any

import msgspec
from msgspec import Struct

from mindlog.domain.mind import Mind
from mindlog.domain.rules import RULES, decide
from mindlog.events import Decision, Event, Input, MindlogError
from mindlog.events.codec import hash_of
from mindlog.projections.history import History
from mindlog.projections.state import Fold, State


class Divergence(Struct, frozen=True):
    """`derived` is None where the rules decide nothing."""

    position: int
    fields: list[str]
    recorded: dict[str, Any]
    derived: dict[str, Any] | None


class Replay(Struct, frozen=True):
    """`other_rules` counts the decisions left unchecked because another version made them."""

    position: int
    digest: str
    strict: bool = False
    decisions: int = 0
    other_rules: int = 0
    divergence: Divergence | None = None


def refold(history: History) -> Replay:
    state = Fold(State()).apply(history.events())
    return Replay(history.head, state.digest(hash_of(history.line(history.head))))


def rederive(history: History) -> Replay:
    fold = Fold(State())
    state, mind = fold.state, Mind(fold.state, history)
    decisions = other_rules = 0
    divergence = None
    for event in history.events():
        # The rules give each decision a cause. One with none was written from outside: an input.
        is_decision = isinstance(event, Decision) and bool(event.causes)
        if event.imported or state.claim.rules != RULES:
            other_rules += is_decision
        elif is_decision or (isinstance(event, Input) and event.follows_all_decisions):
            if divergence := _check(mind, event):
                break
            decisions += is_decision
        fold.apply((event,))
    digest = state.digest(hash_of(history.line(state.position)) if state.position else "")
    return Replay(state.position, digest, True, decisions, other_rules, divergence)


def _placed_like(draft: Event, event: Event) -> Event:
    return msgspec.structs.replace(
        draft, branch=event.branch, position=event.position, time=event.time, prev=event.prev
    )


def _check(mind: Mind, recorded: Event) -> Divergence | None:
    try:
        decision = decide(mind)
    except MindlogError:
        decision = None
    derived = _placed_like(decision, recorded) if isinstance(decision, Decision) else None
    if derived == recorded or (derived is None and isinstance(recorded, Input)):
        return None
    was = msgspec.to_builtins(recorded)
    if derived is None:
        return Divergence(recorded.position, [], was, None)
    now = msgspec.to_builtins(derived)
    fields = [name for name in was | now if was.get(name) != now.get(name)]
    return Divergence(recorded.position, ["kind"] if "kind" in fields else fields, was, now)
