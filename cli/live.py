"""What `run` and `do` show as it happens."""

from collections.abc import Callable

from mindlog import Entry
from mindlog.cli.rendering import block, details
from mindlog.cli.terminal import out_json, write_lines

_ARTIFACT_LINES = 8
_TITLES = {
    "thought": "thought",
    "operator.said": "message",
    "operator.commanded": "command",
    "intent.found": "intent",
    "artifact.made": "artifact",
    "action.finished": "finished",
    "model.failed": "call failed",
    "call.abandoned": "call abandoned",
    "setting.changed": "setting",
    "scaffold.set": "scaffold",
    "budget.exhausted": "out of budget",
    "budget.renewed": "budget renewed",
}


def printer(as_json: bool) -> Callable[[Entry], None]:
    return (lambda entry: out_json([entry], live=True)) if as_json else _print_story


def _print_story(entry: Entry) -> None:
    title = _TITLES.get(entry.kind)
    is_routine = getattr(entry.event, "outcome", "") == "ok" or entry.event.actor == "model"
    if title and not is_routine:
        heading = ": ".join(filter(None, (title, details(entry.event))))
        max_lines = 0 if entry.kind == "thought" else _ARTIFACT_LINES
        write_lines(block(entry, heading, max_lines=max_lines), live=True)
