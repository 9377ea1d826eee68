from collections import Counter, defaultdict
from collections.abc import Iterator

import click

from mindlog import Agent
from mindlog.adapters.reading import BranchInfo
from mindlog.cli.figures import counted, timestamp
from mindlog.cli.options import with_agent
from mindlog.cli.terminal import Styled, out, out_json
from mindlog.projections.experiments import experiment_id

_DEEPEST_INDENT = 12


@click.command("branches")
@click.option("--all", "everything", is_flag=True, help="Also the branches of each experiment.")
@with_agent
def command(agent: Agent, everything: bool, as_json: bool) -> None:
    """List the branches, each under its parent. An experiment is one row."""
    branches = agent.branches()
    owners = {} if everything else _owners(agent, branches)
    folded = Counter(owners.values())
    branches = [branch for branch in branches if branch.name not in owners]
    if as_json:
        out_json(branches)
        return
    tree = _tree(branches, owners)
    labelled = [("  " * min(depth, _DEEPEST_INDENT) + b.name, b) for depth, b in tree]
    column = max((len(label) for label, _ in labelled), default=0)
    for label, branch in labelled:
        origin = f"  from {branch.parent}@{branch.forked_at}" if branch.parent else ""
        if count := folded[branch.name]:
            origin += f"  experiment, with {counted(count, 'branch', 'branches')} under it"
        when = Styled(timestamp(branch.time), "dim")
        out([Styled(f"{label:{column}}", "bold"), f"  {branch.head:>7}  ", when, origin])


def _owners(agent: Agent, branches: list[BranchInfo]) -> dict[str, str]:
    """The experiment that each arm, trial and judge belongs to."""
    named = {
        b.name: owner for b in branches if (owner := experiment_id(b.name)) and owner != b.name
    }
    if not named:
        return {}
    from mindlog.adapters.ablation import experiments

    real = {found.id for found in experiments(agent)}
    return {name: owner for name, owner in named.items() if owner in real}


def _tree(branches: list[BranchInfo], owners: dict[str, str]) -> Iterator[tuple[int, BranchInfo]]:
    children = defaultdict(list)
    for branch in reversed(branches):
        children[owners.get(branch.parent or "", branch.parent)].append(branch)
    waiting = [(0, root) for root in children[None]]
    while waiting:
        depth, branch = waiting.pop()
        yield depth, branch
        waiting += [(depth + 1, child) for child in children[branch.name]]
