"""What a TARGET names: a REF, `REF:LINE`, `FILE:LINE` or `self:LINE`."""

import re

from msgspec import Struct

from mindlog.adapters.services.watched_files import find_file
from mindlog.adapters.services.workspace import Ref, Workspace
from mindlog.adapters.store.lineage import Lineage
from mindlog.events import MindlogError, ScaffoldSet
from mindlog.projections.log.history import text_at
from mindlog.projections.log.live_items import events_of
from mindlog.projections.provenance.places import text_on_line

_NUMBERED = re.compile(r"(.+):([0-9]{1,9})", re.DOTALL)
_TIME = re.compile(r"@\d{4}-\d\d-\d\d[T ]\d\d(:\d\d){1,2}(\.\d+)?(Z|[+-]\d\d:\d\d)?\Z")
_LISTED = 5
_HINT = "a TARGET is a REF, REF:LINE, FILE:LINE in a watched or source file, or self:LINE"


class Target(Struct, frozen=True):
    """The event at `position`. `text` is one line of it, or all of it if `is_whole`."""

    lineage: Lineage
    position: int
    text: str
    is_whole: bool = True


def resolve_target(ws: Workspace, target: Ref, at: Ref | None = None) -> Target:
    given, history = str(target).strip(), ws.history(at)
    numbered = None if _TIME.search(given) else _NUMBERED.fullmatch(given)
    name, number = (numbered[1], int(numbered[2])) if numbered else (given, None)
    if number is not None and name == "self":
        lines = history.state().self_document.lines
        return _whole(history, lines[_index(number, len(lines), "the self-document")])
    if number and not name.isdigit() and (found := _template_line(ws, history, name, number)):
        return found
    if not name.isdigit() and (file := find_file(ws, history, given, at)):
        if number is None:
            raise MindlogError(f"{name} names no line", hint=f"`mindlog blame {name}` numbers them")
        return Target(file.lines[0].lineage, file.lines[0].position, file.lines[0].text)
    if not (name.isdigit() or ws.store.branch(name.partition("@")[0])):
        raise MindlogError(f"{name!r} is neither a branch nor a watched file", hint=_HINT)
    whole = _whole(*ws.locate(name, at))
    if number is None:
        return whole
    texts = whole.text.splitlines()
    line = texts[_index(number, len(texts), f"event {whole.position}")]
    return Target(whole.lineage, whole.position, line, is_whole=len(texts) == 1)


def _template_line(ws: Workspace, history: Lineage, file: str, number: int) -> Target | None:
    """Return the words of a prompt that were recorded as standing on that line of a source file."""
    from mindlog.adapters.recording.paths import Paths

    names = {file, Paths(ws.store).name(file)}
    if not names.isdisjoint(history.state().recording.files):
        return None
    found = [
        Target(history, event.position, text, is_whole=text == event.text.strip())
        for event in events_of(history, ScaffoldSet)
        if (text := text_on_line(event, names, number))
    ]
    if len(found) > 1:
        listed = "; ".join(f"{each.position} has {each.text[:60]!r}" for each in found[:_LISTED])
        raise MindlogError(
            f"{len(found)} events hold words from line {number} of {file}",
            hint=f"name one by its number: {listed}",
        )
    return found[0] if found else None


def _whole(history: Lineage, position: int) -> Target:
    return Target(history, position, text_at(history, position))


def _index(number: int, count: int, holder: str) -> int:
    if not 1 <= number <= count:
        hint = f"its lines run from 1 to {count}" if count else "it has no lines"
        raise MindlogError(f"{holder} has no line {number}", hint=hint)
    return number - 1
