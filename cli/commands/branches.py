from collections import defaultdict
from collections.abc import Iterator

import click

from mindlog import Agent
from mindlog.adapters.reading import BranchInfo
from mindlog.cli.options import with_agent
from mindlog.cli.rendering import timestamp
from mindlog.cli.terminal import Styled, out, out_json

_DEEPEST_INDENT = 12


@click.command("branches")
@with_agent
def command(agent: Agent, as_json: bool) -> None:
    """List the branches, each under its parent."""
    branches = agent.branches()
    if as_json:
        out_json(branches)
        return
    labelled = [("  " * min(depth, _DEEPEST_INDENT) + b.name, b) for depth, b in _tree(branches)]
    column = max((len(label) for label, _ in labelled), default=0)
    for label, branch in labelled:
        origin = f"  from {branch.parent}@{branch.forked_at}" if branch.parent else ""
        when = Styled(timestamp(branch.time), "dim")
        out([Styled(f"{label:{column}}", "bold"), f"  {branch.head:>7}  ", when, origin])


def _tree(branches: list[BranchInfo]) -> Iterator[tuple[int, BranchInfo]]:
    children = defaultdict(list)
    for branch in reversed(branches):
        children[branch.parent].append(branch)
    waiting = [(0, root) for root in children[None]]
    while waiting:
        depth, branch = waiting.pop()
        yield depth, branch
        waiting += [(depth + 1, child) for child in children[branch.name]]
