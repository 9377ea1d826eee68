"""A model's turn as events: its thought, its calls, their results and what they remembered."""

from msgspec.structs import replace

from mindlog.adapters.importers.memory_edits import Edit, edits_in, may_edit_memory
from mindlog.adapters.importers.messages import Call, Message, Result
from mindlog.adapters.importers.scribe import LONGEST_TEXT, Causes, Scribe, Spans
from mindlog.events import (
    ActionDispatched,
    ActionFinished,
    EffectReturned,
    MemoryWritten,
    Origin,
    Thought,
)

THINKER = "thinker"


def thought_of(message: Message, causes: Causes, actor: str = THINKER) -> Thought:
    return Thought(
        origin="self",
        actor=actor,
        causes=causes,
        served=message.model,
        stop=message.stop,
        usage=message.usage,
        reasoning="\n".join(message.reasoning),
        text=message.text,
    )


def think(scribe: Scribe, message: Message, causes: Causes, actor: str = THINKER) -> Spans:
    draft = thought_of(message, causes, actor)
    spans = scribe.quote(replace(draft, reasoning=draft.reasoning[:LONGEST_TEXT]))
    if rest := draft.reasoning[LONGEST_TEXT:]:
        scribe.note("reasoning, continued", rest, "self", (spans[0].position,))
    return spans


def dispatch(scribe: Scribe, call: Call, causes: Causes, actor: str = THINKER) -> Spans:
    spans = scribe.quote(
        ActionDispatched(
            origin="self", actor=actor, causes=causes, handler=call.name, text=call.input
        )
    )
    edits = edits_in(call.name, call.input) if may_edit_memory(call.name) else []
    scribe.shelf.put(("call", call.id), (spans[0].position, call.name, edits))
    return spans


def dispatch_of(scribe: Scribe, call: str) -> int:
    """The position of the last call with that id, or 0."""
    known = scribe.shelf.get(("call", call))
    return int(known[0]) if known else 0


def finish(scribe: Scribe, result: Result) -> tuple[Spans, list[tuple[int, Edit]]]:
    """Where the result's text is, and the edits to memory that it confirms, by their dispatch."""
    action, name, edits = scribe.shelf.get(("call", result.call)) or (0, "", [])
    outcome, actor = "failed" if result.has_failed else "ok", f"handler:{name or 'unknown'}"
    causes = (action,) if action else ()
    spans = scribe.quote(
        EffectReturned(
            origin="world", actor=actor, causes=causes, outcome=outcome, text=result.text
        )
    )
    if not action:
        scribe.gap("a result whose call is not in the file")
        return spans, []
    returned = spans[0].position
    scribe.add(
        ActionFinished(
            origin="runtime",
            actor=actor,
            causes=(returned,),
            action=action,
            handler=name,
            outcome=outcome,
            result=returned,
        )
    )
    made = [] if result.has_failed else [Edit(**edit) for edit in edits]
    for edit in made:
        remember(scribe, edit.new, causes, "self", actor)
    return spans, [(action, edit) for edit in made]


def remember(
    scribe: Scribe, text: str, causes: Causes, origin: Origin, actor: str, supersedes: int = 0
) -> Spans:
    return scribe.quote(
        MemoryWritten(
            origin=origin,
            actor=actor,
            causes=causes,
            category="note",
            supersedes=supersedes,
            text=text,
        )
    )


def keep_the_rest(scribe: Scribe, message: Message) -> Spans:
    """Report what a message holds besides words, calls and results."""
    for _ in range(message.media):
        scribe.gap("an image or another attachment, left in the file")
    for _ in message.strange:
        scribe.gap("a block of an unknown type, kept as text")
    return tuple(span for block in message.strange for span in scribe.note("block", block))
