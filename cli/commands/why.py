from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import click

from mindlog import Agent, Entry
from mindlog.cli.options import at_option, with_agent
from mindlog.cli.rendering import block, counted, details, note_lines, ranges
from mindlog.cli.terminal import Line, Styled, one_line, out_json, write_lines
from mindlog.events import ModelRequested
from mindlog.projections.provenance import Seen, Why

_TEXT_LINES = 6
_TRIGGERS = {
    "self": "The agent's own thought set this off.",
    "operator": "The operator set this off.",
    "schedule": "A timer set this off.",
    "peer": "Another agent set this off.",
    "unknown": "What set this off is not recorded.",
}
_AS_A_CAUSE = {
    "clock.ticked": "a tick of the agent's clock",
    "model.requested": "a request",
    "thought": "a thought",
    "model.replied": "a reply",
    "intent.found": "an intent",
    "action.dispatched": "a dispatch",
    "artifact.made": "an artifact",
    "action.finished": "the end of an action",
    "operator.said": "a message",
    "operator.commanded": "a command",
    "operator.asked": "a question",
    "scaffold.set": "a prompt string",
    "agent.created": "the making of the agent",
    "branch.forked": "a fork",
}


@click.command("why")
@click.argument("ref")
@at_option
@with_agent
def command(agent: Agent, ref: str, at: str | None, as_json: bool) -> None:
    """Trace an entry back to what set it off, and show what the model saw."""
    why = agent.why(ref, at=at)
    if as_json:
        out_json([why])
    else:
        write_lines(_story(why))


def _story(why: Why) -> Iterator[Line]:
    yield [Styled(_TRIGGERS[why.trigger], "bold"), Styled(f"  trigger: {why.trigger}", "dim")]
    yield ""
    previous_text = ""
    for index, entry in enumerate(why.chain):
        told = Entry(entry.event, entry.line, "", entry.notes)
        title = _title(entry, why.chain[index - 1] if index else None)
        yield from block(
            told if entry.text == previous_text else entry, title, max_lines=_TEXT_LINES
        )
        previous_text = entry.text or previous_text
    for entry in why.chain:
        if isinstance(request := entry.event, ModelRequested):
            yield ""
            heading = f"In view of the {one_line(request.role)} at {request.position}"
            yield [Styled(heading, "bold"), Styled("  seen, which is not to say a cause", "dim")]
            yield from _in_view([seen for seen in why.saw if request.position in seen.requests])


def _title(entry: Entry, effect: Entry | None) -> str:
    noun, said = _AS_A_CAUSE.get(entry.kind, entry.kind), details(entry.event)
    named = f"{noun} ({said})" if said else noun
    if effect is None:
        return named[0].upper() + named[1:] if entry.kind in _AS_A_CAUSE else named
    return f"from {named}" if entry.position in effect.event.causes else f"and from {named}"


def _in_view(saw: list[Seen]) -> Iterator[Line]:
    for origin, group in groupby(sorted(saw, key=lambda s: s.origin), lambda s: s.origin):
        sources = list(group)
        named = [f"{one_line(seen.name)} {seen.source}" for seen in sources if seen.name]
        kinds = Counter(seen.kind for seen in sources if not seen.name)
        listed = [
            _listed(kind, [seen.source for seen in sources if seen.kind == kind]) for kind in kinds
        ]
        yield [Styled(f"  {origin:9} ", origin), " · ".join([*named, *listed])]
        for seen in sources:
            yield from note_lines(seen.notes, f"{seen.source} ")


def _listed(kind: str, positions: list[int]) -> str:
    if kind == "model.requested":
        return f"times and counts from {counted(len(positions), 'request')}"
    noun = _AS_A_CAUSE.get(kind, one_line(kind)).removeprefix("an ").removeprefix("a ")
    return f"{counted(len(positions), noun)} at {ranges(positions)}"
