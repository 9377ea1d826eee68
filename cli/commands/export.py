import sys

import click

from mindlog import Agent
from mindlog.cli.options import at_option, with_agent
from mindlog.cli.terminal import tell, write_lines


@click.command("export")
@click.option("-o", "--out", "file", metavar="FILE", help="Write to FILE, not to stdout.")
@click.option("--all", "everything", is_flag=True, help="The whole store, not one lineage.")
@at_option
@with_agent
def command(
    agent: Agent, file: str | None, everything: bool, at: str | None, as_json: bool
) -> None:
    """Write the lineage as JSON Lines that anyone can check."""
    if file and file != "-":
        agent.export(file, everything=everything, at=at)
        tell(f"Wrote {file}")
    elif sys.stdout.isatty():
        lines = agent.export_lines(everything=everything, at=at)
        write_lines(line.decode(errors="replace") for line in lines)
    else:
        agent.export(sys.stdout.buffer, everything=everything, at=at)
