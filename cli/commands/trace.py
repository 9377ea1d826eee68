import shlex
from typing import Any

import click

from mindlog import Agent, MindlogError
from mindlog.adapters.services import proofs
from mindlog.cli.options import seed_option, suggest, with_agent
from mindlog.cli.render import trace as views
from mindlog.cli.render.blocks import terminal_lines
from mindlog.cli.render.entries import table
from mindlog.cli.render.progress import status_line
from mindlog.cli.render.terminal import one_line, out_json, tell, write_lines
from mindlog.cli.spending import confirm, refuse_strays, routing_options, spending_options
from mindlog.projections.reports.traces import Hop, Trace, trace_replies

_EVERYWHERE = ("store", "branch", "as_json", "yes")
_METHOD = ("pattern", "judge", "judge_model", "model", "upstream")
_TAKES = {
    "list": (),
    "show": ("replies",),
    "resume": ("cap",),
    "prove": ("target", *_METHOD, "calls", "cap", "seed", "dry_run"),
    "target": ("pattern",),
}


@click.command("trace")
@click.argument("target", required=False)
@click.option("--prove", is_flag=True, help="Test it, by sending the requests again.")
@click.option("--pattern", metavar="REGEX", default="", help="A reply has the claim if it matches.")
@click.option("--judge", metavar="TEXT", default="", help="Or if a model, asked this, says yes.")
@click.option("--judge-model", metavar="SPEC", default="", help="Default: the role `judge`.")
@click.option("--calls", type=int, default=300, metavar="N", help="Most for a hop. Default: 300.")
@routing_options
@spending_options
@seed_option
@click.option("--resume", metavar="ID", help="Go on with a trace that was stopped.")
@click.option("--show", metavar="ID", help="Print a stored trace.")
@click.option("--replies", is_flag=True, help="With --show: every reply, and its score.")
@click.option("--list", is_flag=True, help="List the stored traces.")
@with_agent
def command(agent: Agent, **options: Any) -> None:
    """Follow a line back to the text that caused it, and prove it.

    TARGET is a REF, REF:LINE, FILE:LINE or self:LINE. Alone, this lists the
    suspects at no cost. With --prove it sends the request that wrote the line again, leaving pieces
    out, and goes on to the request that wrote the guilty piece. No tool is ever run.

    \b
      mindlog trace MEMORY.md:12 --prove
    """
    mode = next((mode for mode in _TAKES if options[mode]), None)
    if mode is None or (mode == "prove" and not options["target"]):
        raise click.UsageError("Name the line to trace, as in `mindlog trace MEMORY.md:12`.")
    place = "a trace without --prove" if mode == "target" else f"--{mode}"
    refuse_strays((mode, *_TAKES[mode], *_EVERYWHERE), place)
    actions = {"list": _list, "show": _show, "resume": _resume, "prove": _prove, "target": _suspect}
    actions[mode](agent, options)


def _suspect(agent: Agent, options: dict[str, Any]) -> None:
    from mindlog.adapters.experiments.tracing.suspects import suspect

    trace = suspect(agent, options["target"], pattern=options["pattern"])
    if _print(trace, options) and trace.hops and trace.hops[0].request:
        known = proofs.traces(agent.store, agent.store.lineage(trace.branch))
        if proof := proofs.best_proof(known, trace.written, trace.text):
            suggest((f"trace --show {proof.id}", "it has been tested already"))
        else:
            suggest((f"trace {_again(trace, options)}", "test it by experiment"))


def _prove(agent: Agent, options: dict[str, Any]) -> None:
    from mindlog.adapters.experiments.tracing import planning, proving

    given = {name: options[name] for name in (*_METHOD, "cap")}
    plan = planning.plan(
        agent, options["target"], most_calls=options["calls"], seed=options["seed"], **given
    )
    if options["dry_run"]:
        out_json([plan]) if options["as_json"] else write_lines(views.plan_lines(plan))
        return
    tell(*views.plan_lines(plan))
    confirm(options["yes"], is_paid=bool(plan.cost.paid or plan.design.cap))
    tell("")
    _finish(agent, proving.begin(agent, plan), options)


def _resume(agent: Agent, options: dict[str, Any]) -> None:
    from mindlog.adapters.experiments.tracing.proving import cap_in_force

    found = proofs.stored(agent.store, options["resume"])
    cap = cap_in_force(agent, found.id) if options["cap"] is None else options["cap"]
    if cap and not found.finished:
        tell(f"{found.id} may spend {cap:,} tokens in all on paid models.")
        confirm(options["yes"], is_paid=True)
    _finish(agent, found.id, options)


def _finish(agent: Agent, name: str, options: dict[str, Any]) -> None:
    from mindlog.adapters.experiments.tracing.proving import resume

    try:
        with status_line() as show:
            trace = resume(
                agent, name, cap=options["cap"], progress=lambda h, n: show(f"Hop {h}: {n} calls")
            )
    except KeyboardInterrupt:
        raise MindlogError("stopped", hint=f"`mindlog trace --resume {name}` goes on") from None
    if _print(trace, options):
        suggest(*_next_steps(trace, options))


def _show(agent: Agent, options: dict[str, Any]) -> None:
    trace = proofs.stored(agent.store, options["show"])
    if options["replies"]:
        replies = trace_replies(agent.store.lineage(trace.id))
        out_json(replies) if options["as_json"] else write_lines(views.reply_lines(replies))
    elif _print(trace, options) and not trace.finished:
        suggest((f"trace --resume {trace.id}", "go on with it"))


def _list(agent: Agent, options: dict[str, Any]) -> None:
    found = proofs.traces(agent.store)
    if options["as_json"]:
        out_json(found)
    elif found:
        write_lines(
            table([(t.id, t.target, views.summary(t), one_line(t.text, 60)) for t in found])
        )
    else:
        tell("Nothing has been traced with --prove yet.")


def _print(trace: Trace, options: dict[str, Any]) -> bool:
    """Return whether it was printed for a person."""
    if options["as_json"]:
        out_json([trace])
    else:
        write_lines(terminal_lines(views.trace_blocks(trace)))
    return not options["as_json"]


def _next_steps(trace: Trace, options: dict[str, Any]) -> list[tuple[str, str]]:
    steps = [(f"trace --show {trace.id} --replies", "read the replies")]
    for hop in trace.hops:
        if hop.ending == "rare":
            calls = 2 * hop.calls_needed
            steps.append((f"trace {_again(trace, options)} --calls {calls}", "go on regardless"))
        elif any(site.path and site.origin == "scaffold" for f in hop.sources for site in f.sites):
            check = _check(trace, hop, options["pattern"])
            steps.append(
                (f"rerun {check} -n 20 --at-most 0", f"check your fix on request {hop.request}")
            )
    for source in dict.fromkeys(root.source for root in trace.roots if root.evidence == "shown"):
        ref = f"{trace.branch}@{source}".removeprefix("main@")
        steps.append((f"clean {shlex.quote(ref)}", "see what else came from it"))
    return steps


def _check(trace: Trace, hop: Hop, pattern: str) -> str:
    """An event is named, not a file's line, since the check must outlive the line."""
    ref = f"{trace.branch}@{hop.written}".removeprefix("main@")
    rule = [f"--pattern={pattern}"] if pattern else []
    return shlex.join([ref, "--current", *rule])


def _again(trace: Trace, options: dict[str, Any]) -> str:
    given = (f"--{name.replace('_', '-')}={options[name]}" for name in _METHOD if options[name])
    return shlex.join([trace.target, "--prove", *given])
