"""The `mindlog` command: the only part that prints."""

import gc


def start() -> None:
    # Imports make many objects and no garbage; by default, collecting takes a tenth of a command.
    gc.set_threshold(50_000)
    from mindlog.cli.main import main

    main(prog_name="mindlog")
