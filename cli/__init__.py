"""The `mindlog` command: the only part that prints."""

import gc


def start() -> None:
    # Imports make many objects and no garbage. Collecting among them, as they are made and again
    # on the way out, would take a fifth of a command.
    gc.set_threshold(200_000)
    from mindlog.cli.main import main

    try:
        main(prog_name="mindlog")
    finally:
        gc.freeze()
