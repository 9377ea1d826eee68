"""A tick becomes a request for the next thought."""

from mindlog.domain.backends import backend_of
from mindlog.domain.calls import may_call
from mindlog.domain.context import context_limit, continuation
from mindlog.domain.mind import Mind
from mindlog.domain.prompts import Draft, Spans, excerpt, part
from mindlog.events import (
    ActionDispatched,
    ActionFinished,
    ClockTicked,
    ContextFilled,
    ModelRequested,
)
from mindlog.events.refs import DAY
from mindlog.projections.history import expect, span_of

RESULT_EXCERPT_CHARACTERS = 240


def think(mind: Mind) -> ModelRequested | ContextFilled | None:
    monologue = mind.state.monologue
    if not monologue.tick or monologue.first_attempt:
        return None
    draft = Draft(mind, "thinker")
    if not may_call(mind, draft.model):
        return None
    tick = expect(mind.history, monologue.tick, ClockTicked)
    separator = draft.verbatim("separator")
    news = [part("user", [*_news(draft, position), *separator]) for position in monologue.unheard]
    request = continuation(draft, tick.position, [*news, part("user", _turn(draft, tick))])
    limit = context_limit(mind)
    if limit is None or request.estimate <= limit:
        return request
    return ContextFilled(
        origin="runtime",
        actor="thinker",
        causes=(tick.position,),
        tokens=request.estimate,
        limit=limit,
    )


def _turn(draft: Draft, tick: ClockTicked) -> Spans:
    return draft.fill(
        "monologue.turn",
        date=draft.date(tick.time),
        time=draft.time_of_day(tick.time),
        spend=_spend(draft, tick),
        cue=draft.drawn_line("monologue.cues"),
    )


def _spend(draft: Draft, tick: ClockTicked) -> Spans:
    spend = draft.mind.state.spend
    if not backend_of(draft.model).paid:
        used = spend.used_that_day if spend.day == tick.time // DAY else 0
        return draft.fill("monologue.spend", spent=draft.number(used))
    spent = draft.number(tick.spent)
    if tick.limit is None:
        return draft.fill("monologue.spend", spent=spent)
    return draft.fill("monologue.budget", spent=spent, limit=draft.number(tick.limit))


def _news(draft: Draft, position: int) -> Spans:
    history = draft.mind.history
    news = history.event(position)
    if not isinstance(news, ActionFinished):
        return draft.fill("monologue.heard", message=[span_of(news)])
    dispatch = expect(history, news.action, ActionDispatched)
    brief = excerpt(span_of(dispatch), RESULT_EXCERPT_CHARACTERS)
    if news.outcome != "ok":
        return draft.fill("monologue.unfinished", brief=brief)
    result = excerpt(span_of(history.event(news.cause)), RESULT_EXCERPT_CHARACTERS)
    if dispatch.origin == "operator":
        return draft.fill("monologue.commanded", brief=brief, result=result)
    return draft.fill("monologue.made", result=result)
