from collections.abc import Iterator

import click

from mindlog import Agent
from mindlog.cli.options import at_option, with_agent
from mindlog.cli.rendering import counted, table, timestamp
from mindlog.cli.terminal import out, out_json
from mindlog.domain.status import Budget, Cost, Status


@click.command("status")
@at_option
@with_agent
def command(agent: Agent, at: str | None, as_json: bool) -> None:
    """Show how the agent stands, and what it spends."""
    status = agent.status(at=at)
    if as_json:
        out_json([status])
    else:
        out(*table([*_life(status), *_tokens(status), *_budget(status.budget)]))


def _life(status: Status) -> Iterator[tuple[str, str]]:
    yield "Head", f"{status.branch}@{status.position} at {timestamp(status.time)} UTC"
    yield "Hash", status.hash
    yield "Model", status.model
    runner = {
        "running": "running, and out of budget" if status.out_of_budget else "running",
        "stopped": f"stopped: {status.stop_text or status.stop_reason}",
        "dead": "dead: it left no stop on record; `mindlog run` goes on",
        "none": "not yet run",
    }
    yield "Runner", runner[status.runner]
    waiting = f", {status.unheard} yet to be heard" if status.unheard else ""
    yield "Thinking", f"{counted(status.thoughts, 'thought')} in {counted(status.ticks, 'tick')}"
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in status.actions.items())
    yield "Actions", f"{outcomes or 'none'}; {counted(status.artifacts, 'artifact')}"
    limit = f" of {status.context_limit:,}" if status.context_limit else ""
    full = ", full" if status.context_full else ""
    yield "Context", f"{status.context_tokens:,}{limit} tokens{full}{waiting}"


def _tokens(status: Status) -> Iterator[tuple[str, str]]:
    usage = status.usage
    prompt = sum(usage.values()) - usage["output"]
    yield "Tokens", f"{prompt:,} in, {usage['output']:,} out, along this lineage"
    yield "Cache", f"{usage['cache_read']:,} read from it, {status.cache_hit_rate:.0%} of the input"


def _budget(budget: Budget | None) -> Iterator[tuple[str, str]]:
    if budget is None:
        return
    limit = "no limit" if budget.daily_limit is None else f"a limit of {budget.daily_limit:,}"
    yield "Paid today", f"{_cost(budget.today)}, with {limit}"
    if budget.month_projected.tokens:
        yield "This month", _cost(budget.month)
        yield "Projected", f"{_cost(budget.month_projected)} this month, if it runs on at this pace"
        if budget.month.money is None:
            yield "", "set price.input and price.output to see this in money"


def _cost(cost: Cost) -> str:
    tokens = f"{cost.tokens:,} weighted tokens"
    if cost.money is None:
        return tokens
    return f"{tokens} costing {cost.money:,.{2 if cost.money >= 1 else 4}f}"
