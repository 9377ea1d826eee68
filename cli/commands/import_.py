import sys

import click

import mindlog
from mindlog.cli.options import json_option, store_option
from mindlog.cli.rendering import counted, table
from mindlog.cli.terminal import out, out_json


@click.command("import")
@click.argument("file")
@store_option
@json_option
def command(file: str, store: str | None, as_json: bool) -> None:
    """Add an export to the store, or make a store of it.

    The whole file is checked first: if it is damaged or clashes, nothing is written.
    """
    source = sys.stdin.buffer if file == "-" else file
    branches = mindlog.import_export(source, store)
    if as_json:
        out_json(branches)
        return
    cells = [
        (
            f"{each.branch}@{each.head}",
            "new" if each.is_new else "extended" if each.added else "already here",
            f"{counted(each.added, 'event')} added",
        )
        for each in branches
    ]
    out(*table(cells))
