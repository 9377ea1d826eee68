import click

from mindlog import Agent
from mindlog.cli.live import printer
from mindlog.cli.options import with_agent
from mindlog.cli.terminal import fail, tell
from mindlog.events import ActionFinished


@click.command("do")
@click.argument("handler")
@click.argument("text")
@with_agent
def command(agent: Agent, handler: str, text: str, as_json: bool) -> None:
    """Dispatch an action, labelled as yours, and wait for its result.

    For example: mindlog do write "a haiku about rain"
    """
    entries = agent.do(handler, text)
    show = printer(as_json)
    for entry in entries:
        show(entry)
    result = entries[-1].event
    if not isinstance(result, ActionFinished):
        tell("The day's budget is spent. A running agent will carry this out when it renews.")
    elif result.outcome != "ok":
        fail(
            f"{handler} did not finish: {result.text}", f"`mindlog why {result.position}` says more"
        )
