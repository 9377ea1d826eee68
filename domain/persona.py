"""The sections of a prompt that say who is thinking, shared by the roles that are the agent."""

from mindlog.domain.prompts import Draft, Spans, excerpt
from mindlog.events import ActionDispatched, Diagnostic, Origin

_CHRONICLE_LABELS: dict[Origin, str] = {
    "self": "chronicle.thinker",
    "consolidator": "chronicle.keeper",
    "reflector": "chronicle.reflector",
}
_CHRONICLE_CHARACTERS = 120


def self_document(draft: Draft) -> Spans:
    mind = draft.mind
    if not (mind.state.self_document.lines and mind.setting("self_document")):
        return []
    lines = draft.joined(*map(mind.spans, mind.state.self_document.lines), by="line_break")
    return draft.fill("standing.self", items=excerpt(lines, draft.room(0.2, 20_000)))


def inheritance(draft: Draft, letter: int = 0, new_note: int = 0) -> Spans:
    """The first incarnation's letter, and the latest of the calibration thread that fits."""
    mind, incarnations = draft.mind, draft.mind.state.incarnations
    letter = incarnations.letter or letter
    thread = [*incarnations.calibration, new_note] if new_note else incarnations.calibration
    if not (letter or thread):
        return []
    room, notes = draft.room(0.1, 20_000), list[Spans]()
    for note in reversed(thread):
        if notes and room < len(mind.text(note)):
            break
        notes.insert(0, excerpt(mind.spans(note), room))
        room -= len(mind.text(note))
    return draft.joined(
        draft.fill("inheritance.letter", letter=draft.quoted(letter, 0.08, 8000)) if letter else [],
        draft.listed("inheritance.calibration", notes),
    )


def chronicle(draft: Draft, *, leaving_out: Origin | None = None) -> Spans:
    """`leaving_out` is the reader's own origin, where its own entries are in its context."""
    mind = draft.mind
    if not (mind.state.chronicle.recent and mind.setting("chronicle")):
        return []
    lines = []
    for entry in map(mind.history.event, mind.state.chronicle.recent):
        is_shown = isinstance(entry, ActionDispatched | Diagnostic) or (
            entry.position not in mind.state.self_document.lines
        )
        text = excerpt(mind.spans(entry.position), draft.room(0.01, _CHRONICLE_CHARACTERS))
        if text and is_shown and entry.origin != leaving_out and entry.origin in _CHRONICLE_LABELS:
            lines.append(draft.fill(_CHRONICLE_LABELS[entry.origin], text=text))
    return draft.listed("chronicle.heading", lines)
