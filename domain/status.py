"""How an agent stands, and what it costs."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct

from mindlog.domain import budget
from mindlog.domain.backends import backend_of
from mindlog.domain.limits import context_limit
from mindlog.domain.mind import Mind
from mindlog.events import RunnerStopped, Usage
from mindlog.events.refs import DAY, SECOND, to_datetime
from mindlog.projections.history import expect
from mindlog.projections.spend import LedgerDay


class Cost(Struct, frozen=True):
    """`money` is None unless every model that was used has prices."""

    tokens: int
    money: float | None


class Budget(Struct, frozen=True):
    """The ledger of the whole agent, forks included, by wall-clock UTC day."""

    daily_limit: int | None
    today: Cost
    month: Cost
    month_projected: Cost


class Status(Struct, frozen=True):
    """`runner` is running, stopped, dead (it left no stop on record) or none."""

    branch: str
    position: int
    hash: str
    time: int
    model: str
    runner: str
    stop_reason: str
    stop_text: str
    out_of_budget: bool
    ticks: int
    thoughts: int
    actions: dict[str, int]
    artifacts: int
    unheard: int
    context_tokens: int
    context_limit: int | None
    context_full: bool
    usage: dict[str, int]
    cache_hit_rate: float
    budget: Budget | None


def status(mind: Mind, head_hash: str, *, is_held: bool, budget: Budget | None) -> Status:
    state, usage = mind.state, mind.state.spend.usage
    last_stop = state.claim.last_stop
    stop = expect(mind.history, last_stop, RunnerStopped) if last_stop else None
    if state.claim.active:
        runner = "running" if is_held else "dead"
    else:
        runner = "stopped" if stop else "none"
    return Status(
        branch=mind.history.event(state.position).branch,
        position=state.position,
        hash=head_hash,
        time=state.time,
        model=mind.model("thinker"),
        runner=runner,
        stop_reason=stop.reason if stop else "",
        stop_text=stop.text if stop else "",
        out_of_budget=bool(state.spend.exhausted),
        ticks=state.clock.ticks,
        thoughts=state.monologue.thoughts,
        actions=state.actions.outcomes,
        artifacts=state.actions.artifacts,
        unheard=len(state.monologue.unheard),
        context_tokens=state.monologue.context.tokens,
        context_limit=context_limit(mind),
        context_full=state.monologue.full,
        usage={name: getattr(usage, name) for name in Usage.__struct_fields__},
        cache_hit_rate=usage.cache_read / usage.prompt if usage.prompt else 0.0,
        budget=budget,
    )


def days_of_month(now: int) -> range:
    """The days of the month up to and with today."""
    today = now // DAY
    return range(today - to_datetime(now).day + 1, today + 1)


def project(mind: Mind, limit: int | None, days: Sequence[LedgerDay], now: int) -> Budget:
    """The projection has the branch tick on at its recent cost a turn, within the limit."""
    today, month = _cost(mind, days[-1:]), _cost(mind, days)
    turns = mind.state.spend.recent_turns if backend_of(mind.model("thinker")).paid else []
    gap = max(mind.number("tick_seconds"), 1) * SECOND
    per_day = sum(turns) / len(turns) * DAY / gap if turns else 0
    rest_of_today = per_day * (1 - now % DAY / DAY)
    if limit is not None:
        per_day, rest_of_today = min(per_day, limit), min(rest_of_today, limit - today.tokens)
    tokens = round(month.tokens + max(rest_of_today, 0) + per_day * _days_left(now))
    money = month.money and month.money * tokens / max(month.tokens, 1)
    return Budget(limit, today, month, Cost(tokens, money))


def _days_left(now: int) -> int:
    date = to_datetime(now).date()
    next_month = (date.replace(day=28) + timedelta(days=4)).replace(day=1)
    return (next_month - date).days - 1


def _cost(mind: Mind, days: Sequence[LedgerDay]) -> Cost:
    used = [item for day in days for item in day.usage.items()] or [
        (mind.model("thinker"), Usage())
    ]
    amounts = [budget.money(mind, model, usage) for model, usage in used]
    money = None if None in amounts else sum(amount or 0 for amount in amounts)
    return Cost(sum(day.tokens for day in days), money)
