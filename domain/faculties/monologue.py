"""The monologue: each tick asks for the next thought, or begins a relay if the context is full."""

from msgspec.structs import replace

from mindlog.domain.actions.handlers import available, handler_list
from mindlog.domain.calls.lifecycle import may_call
from mindlog.domain.calls.model_spec import backend_of
from mindlog.domain.calls.token_limits import BYTES_PER_TOKEN, context_limit
from mindlog.domain.engine.context import DecisionContext
from mindlog.domain.engine.faculty import Round, work_began
from mindlog.domain.faculties.field import cycle
from mindlog.domain.faculties.memory import recall
from mindlog.domain.ports import Query
from mindlog.domain.prompts.builder import PromptBuilder, Spans, part
from mindlog.domain.prompts.growing_context import continuation, held_part, thinkers_thread
from mindlog.domain.prompts.identity_sections import inheritance
from mindlog.domain.prompts.state_sections import held_and_passing, holds_state
from mindlog.domain.prompts.templates import placeholders
from mindlog.domain.prompts.updates import update_parts
from mindlog.events import ClockTicked, ContextFilled, Decision, ModelRequested, Part
from mindlog.events.refs import DAY, SECOND
from mindlog.projections.log.history import expect

_CUT_MARGIN = 12
_PARTS_BETWEEN_RANKINGS = 48  # about sixteen turns


def think(mind: DecisionContext) -> Decision | Query | None:
    monologue = mind.state.monologue
    if not monologue.tick or monologue.first_attempt or mind.state.jobs.is_busy("relay"):
        return None
    if not may_call(mind, mind.model("thinker")):
        return None
    for purpose, query in (("recall", recall.tick_query), ("anchors", _anchors_query)):
        if purpose not in monologue.rankings and (wanted := query(mind, monologue.tick)):
            return wanted
    tick, limit = expect(mind.history, monologue.tick, ClockTicked), context_limit(mind) or 0
    request, context = _request(mind, tick), monologue.context
    is_nearly_full = monologue.overflowed or 0 < limit * mind.number("relay_at") < request.estimate
    may_relay = is_nearly_full and context.thought and mind.setting("relay")
    # After a single turn, a successor would have no more room for the news than this one has.
    if may_relay and (monologue.overflowed or context.turns > 1 or not request.heard):
        return work_began("relay", monologue.tick, Round())
    if request.heard and 0 < limit < request.estimate and mind.setting("relay"):
        request = _request(mind, tick, shorter_by=request.estimate - limit)
    if not monologue.overflowed and not 0 < limit < request.estimate:
        return request
    if may_relay:
        return work_began("relay", monologue.tick, Round())
    return ContextFilled(
        origin="runtime",
        actor="thinker",
        causes=(monologue.tick,),
        tokens=request.estimate,
        limit=limit,
    )


def system_part(draft: PromptBuilder) -> Part:
    handlers = handler_list(draft)
    sections = draft.ordered(
        "system_sections",
        identity=draft.identity(),
        inheritance=inheritance(draft),
        instructions=draft.fill("monologue.system"),
        handlers=draft.fill("monologue.acting", handlers=handlers) if handlers else [],
        closing=draft.verbatim("monologue.closing"),
    )
    return part("system", sections)


def _anchors_query(mind: DecisionContext, tick: int) -> Query | None:
    """Held anchors are ranked again only when they are old, or must be shown again anyway."""
    if holds_state(mind):
        held, age = held_part(mind, thinkers_thread(mind))
        current, _ = held_and_passing(PromptBuilder(mind, "thinker"), mind.history.event(tick).time)
        if held == current and age < _PARTS_BETWEEN_RANKINGS:
            return None
    return cycle.anchors_query(mind, tick)


def _request(mind: DecisionContext, tick: ClockTicked, shorter_by: int = 0) -> ModelRequested:
    draft = PromptBuilder(mind, "thinker")
    news, heard = _updates(draft)
    if shorter_by and news:
        longest = max(news, key=lambda told: draft.estimate([told]))
        size = (draft.estimate([longest]) - shorter_by - _CUT_MARGIN) * BYTES_PER_TOKEN
        if size > 0:
            cut = [*draft.cut(longest.spans, size), *draft.verbatim("separator")]
            news[news.index(longest)] = part(longest.speaker, cut)
    opening, sentences = _opening(draft, tick)
    held, passing = held_and_passing(draft, tick.time)
    invitation = _invitation(draft)
    changing = draft.joined(passing, invitation or _cue(draft, tick.time))
    volatile = [part("user", [*draft.verbatim("separator"), *changing])] if changing else []
    thread, new = thinkers_thread(draft.mind), [*news, part("user", opening)]
    if not thread.reply and new[0].speaker != "user":
        new.insert(0, part("user", draft.fill("news.earlier")))
    system = system_part(draft)
    request = continuation(draft, thread, tick.position, system, new, volatile, held=held)
    if holds_state(draft.mind) and not (passing or invitation):
        # With the cue kept, the next prompt begins with this one and its reply, word for word.
        request = replace(request, volatile=0, volatile_estimate=0)
    return replace(request, heard=heard, sentences=sentences)


def _opening(draft: PromptBuilder, tick: ClockTicked) -> tuple[Spans, int]:
    """Return the line that opens a turn, and how many sentences it asks for, or 0 for any."""
    mind, now = draft.mind, tick.time + tick.utc_offset * SECOND
    name = "monologue.local_turn" if tick.utc_offset else "monologue.turn"
    is_limited = "sentences" in placeholders(mind.scaffold(name).text)
    sentences = mind.count("thought_sentences") if is_limited else 0
    opening = draft.fill(
        name,
        date=draft.date(now),
        time=draft.time_of_day(now),
        spend=_spend(draft, tick),
        sentences=draft.number(sentences) if sentences else [],
    )
    return opening, sentences


def _updates(draft: PromptBuilder) -> tuple[list[Part], int]:
    """Return the oldest updates that fit in one turn, and how many they are."""
    parts: list[Part] = []
    heard, limit = 0, context_limit(draft.mind)
    room = float("inf") if limit is None else limit * draft.mind.number("updates_share")
    for position in draft.mind.state.monologue.unheard:
        told = update_parts(draft, position)
        room -= draft.estimate(told)
        if parts and room < 0:
            break
        parts += told
        heard += 1
    return parts, heard


def _spend(draft: PromptBuilder, tick: ClockTicked) -> Spans:
    spend = draft.mind.state.spend
    if not backend_of(draft.model).paid:
        used = spend.used_that_day if spend.day == tick.time // DAY else 0
        return draft.fill("monologue.spend", spent=draft.number(used))
    spent = draft.number(tick.spent)
    if tick.limit is None:
        return draft.fill("monologue.spend", spent=spent)
    return draft.fill("monologue.budget", spent=spent, limit=draft.number(tick.limit))


def _invitation(draft: PromptBuilder) -> Spans:
    """Return a cue that invites an action, on the turns that draw one."""
    mind = draft.mind
    # A small model that opens with a bare intent goes on in bare intents.
    is_under_way = mind.state.monologue.context.turns >= mind.count("invite_after")
    if is_under_way and mind.chance("invitation", "thinker", mind.number("invitation_rate")):
        scaffold = mind.state.configuration.scaffold
        names = (f"invite.{handler}" for handler in available(mind))
        invites = [name for name in names if name in scaffold and draft.lines_of(name)]
        if invites:
            return draft.drawn_cue(invites[mind.draw("invite", "thinker") % len(invites)])
    return []


def _cue(draft: PromptBuilder, time: int) -> Spans:
    """Return the line that ends a turn. Affect shifts which is drawn, and is never stated."""
    mind = draft.mind
    valence = mind.state.affect.at(time) if mind.setting("affect") else 0
    if mind.chance("affect", "thinker", abs(valence) * mind.number("affect_bias")):
        return draft.drawn_cue("affect.low_cues" if valence < 0 else "affect.high_cues")
    return draft.drawn_cue("monologue.cues")
