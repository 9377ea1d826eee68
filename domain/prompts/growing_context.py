"""A context that only grows: each request keeps all that was stable in the one before."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from mindlog.domain.calls.budget_pace import logged_pause
from mindlog.domain.calls.token_limits import context_limit
from mindlog.domain.engine.context import DecisionContext
from mindlog.domain.prompts.builder import PromptBuilder, part
from mindlog.events import ModelRequested, Part, Reply, Span
from mindlog.events.refs import SECOND
from mindlog.projections.log.history import expect
from mindlog.projections.log.prompts import parts_of
from mindlog.projections.text.sentences import finished_length

_CACHE_LIFETIMES = ((240, "5m"), (3300, "1h"))
_REAL_TOKENS_PER_ESTIMATED = 0.55  # at the least


class Thread(Struct, frozen=True):
    """A context that ends in `reply`. `opened` is the request that stated its system part."""

    reply: int = 0
    opened: int = 0
    withheld: Sequence[int] = ()


def thinkers_thread(mind: DecisionContext) -> Thread:
    context = mind.state.monologue.context
    return Thread(context.thought, context.opened, context.withheld)


def held_part(mind: DecisionContext, thread: Thread) -> tuple[Part | None, int]:
    """Return the part that shows the state in that context, and how many parts follow it."""
    if not thread.reply:
        return None, 0
    last = expect(mind.history, mind.history.event(thread.reply).cause, ModelRequested)
    if not last.held:
        return None, 0
    giver = expect(mind.history, last.held_in, ModelRequested) if last.held_in else last
    return giver.parts[last.held - giver.keep], last.length - last.volatile - last.held


def lately_shown(mind: DecisionContext, thread: Thread, turns: int) -> set[int]:
    """Return the events that the context's last turns quoted, with the replies to those turns."""
    shown, position = {thread.reply}, thread.reply and mind.history.event(thread.reply).cause
    for _ in range(turns):
        if position:
            request = expect(mind.history, position, ModelRequested)
            shown.update(span.position for each in request.parts for span in each.spans)
            position = request.extends
    return shown


def continuation(
    draft: PromptBuilder,
    thread: Thread,
    cause: int,
    system: Part,
    new: Sequence[Part],
    volatile: Sequence[Part],
    *,
    held: Part | None = None,
    ticks_apart: int = 1,
) -> ModelRequested:
    """Return a request for the context so far, then the new parts, then the volatile ones.

    `held` stays where it is in the context for as long as it is the same. When it is not, the old
    one is taken out and it follows the new parts. So a prompt has one copy, which is up to date.
    """
    history, cache = draft.mind.history, _cache_lifetime(draft.mind, ticks_apart)
    added = [*new, held] if held else [*new]

    request = partial(draft.request, cause, volatile=volatile, cache=cache)
    if not thread.reply:
        return _holding(request([system, *added]), held)
    reply = expect(history, thread.reply, Reply)
    last = expect(history, reply.cause, ModelRequested)
    spoken, stable = part("assistant", [_finished_part(reply)]), last.length - last.volatile
    opener = expect(history, thread.opened, ModelRequested) if thread.opened else None
    opening = opener.parts[0] if opener else parts_of(history, last)[0]
    if opening != system or thread.withheld:
        earlier = enumerate(parts_of(history, last)[:stable])
        turns = [each for index, each in earlier if index not in (0, last.held)]
        kept = _without([*turns, spoken], set(thread.withheld))
        return _holding(request([system, *kept, *added]), held)
    extended, tokens = partial(request, extends=last.position), _stable_tokens(last, reply)
    before, _ = held_part(draft.mind, thread)
    if not before:
        return _holding(extended([spoken, *added], keep=stable, kept_tokens=tokens), held)
    if before == held:
        unmoved = extended([spoken, *new], keep=stable, kept_tokens=tokens)
        return replace(unmoved, held=last.held, held_in=last.held_in or last.position)
    since = parts_of(history, last, last.held)[1 : stable - last.held]
    tokens -= int(draft.estimate([before]) * _REAL_TOKENS_PER_ESTIMATED) + draft.estimate(since)
    return _holding(extended([*since, spoken, *added], keep=last.held, kept_tokens=tokens), held)


def _holding(request: ModelRequested, held: Part | None) -> ModelRequested:
    """Mark the last part that is not volatile as the held one, if there is one to hold."""
    return replace(request, held=request.length - request.volatile - 1) if held else request


def trimmed_to_fit(draft: PromptBuilder, request: ModelRequested) -> ModelRequested:
    """Return the request, without its oldest turns if it is over the limit."""
    limit = context_limit(draft.mind, draft.role)
    if limit is None or request.estimate <= limit:
        return request
    system, *turns = parts_of(draft.mind.history, request)
    split = len(turns) - request.volatile
    turns, volatile = turns[:split], turns[split:]
    if request.held:
        state = [*turns.pop(request.held - 1).spans, *draft.verbatim("separator")]
        volatile.insert(0, part("user", state))
    room, kept = limit - draft.estimate([system, *volatile]), []
    for turn in reversed(turns):
        room -= draft.estimate([turn])
        if room < 0:
            break
        kept.append(turn)
    while kept and kept[-1].speaker != "user":
        kept.pop()
    if not kept and all(closing.speaker != "user" for closing in volatile):
        return request
    return draft.request(request.cause, [system, *reversed(kept)], volatile=volatile)


def _stable_tokens(last: ModelRequested, reply: Reply) -> int:
    counted = reply.usage.prompt if reply.usage else last.estimate
    share = 1 if counted == last.estimate else _REAL_TOKENS_PER_ESTIMATED
    return max(counted - int(last.volatile_estimate * share), 0)


def _finished_part(reply: Reply) -> Span:
    """Return the reply without an unfinished last sentence, which a small model would continue."""
    end = finished_length(reply)
    return Span(reply.position, "text", 0, end if reply.text[:end].strip() else len(reply.text))


def _without(parts: list[Part], withheld: set[int]) -> list[Part]:
    return [kept for kept in parts if withheld.isdisjoint(span.position for span in kept.spans)]


def _cache_lifetime(mind: DecisionContext, ticks_apart: int) -> str:
    """Return the shortest cache lifetime that lasts until the next call, if any does."""
    tick_gap = max(mind.number("tick_seconds"), logged_pause(mind) / SECOND)
    gap = 0 if mind.state.claim.fast else tick_gap * ticks_apart
    return next((lifetime for longest, lifetime in _CACHE_LIFETIMES if gap <= longest), "")
