"""Plain chat messages, and the few more fields by which a home-made loop can say what it knows."""

from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any, cast

from msgspec.structs import replace

from mindlog.adapters.importers import conversation, selfhood, turns
from mindlog.adapters.importers.conversation import Conversation, turn_of
from mindlog.adapters.importers.messages import (
    Message,
    read_message,
    reply_in,
    role_of,
    tool_descriptions,
)
from mindlog.adapters.importers.past import Format, Past, Steps, mark_of
from mindlog.adapters.importers.rows import (
    Fields,
    File,
    Row,
    as_text,
    fields,
    first,
    items,
    time_of,
    word,
)
from mindlog.adapters.importers.scribe import Causes, Scribe, Spans
from mindlog.events import Origin, Part, Span
from mindlog.events.base import ORIGINS

_LISTS = ("messages", "conversation", "conversations", "history", "chat", "contents", "input")
_READ = frozenset({*_LISTS, "system", "tools", "model", "request", "response"})
_TOOL_OUTPUT = ("<returncode>", "<tool_response>", "<tool_result>")


def preamble(request: Fields) -> list[Fields]:
    """What a request puts before its messages, as messages."""
    tools = [
        {"role": "system", "name": f"tool.{name}", "content": text}
        for name, text in tool_descriptions(request.get("tools"))
    ]
    system = request.get("system")
    return [*tools, {"role": "system", "content": system}] if system else tools


def _message_in(value: Any) -> Fields:
    raw = reply_in(fields(value))
    return raw if role_of(raw) else {}


def _list_in(value: Any) -> list[Any]:
    """The messages of a row that is a whole conversation."""
    wrapper = fields(fields(value).get("request")) or fields(value)
    for listed in (value, *(wrapper.get(key) for key in _LISTS)):
        if any(map(_message_in, items(listed))):
            return [*listed, *filter(_message_in, [fields(value).get("response")])]
    return []


def _read(files: Sequence[File]) -> Iterator[Past]:
    for file in files:
        marks = array("Q", [0])
        for row in file.rows():
            for value in [] if row.raw else _list_in(row.value) or [row.value]:
                raw = _message_in(value)
                said = replace(read_message(raw), usage=None) if raw else as_text(value)
                marks.append(mark_of(marks[-1], said))
        yield Past(PurePath(file.name).stem, file.name, marks[1:], partial(_write, file))


def _write(file: File, scribe: Scribe) -> Steps:
    chat = _Chat(scribe)
    for row in file.rows():
        if listed := _list_in(row.value):
            yield from chat.take_list(row, listed)
        else:
            yield from chat.take(row)


class _Chat:
    def __init__(self, scribe: Scribe) -> None:
        self._scribe, self._conversation = scribe, Conversation(scribe)
        self._model = ""

    def take_list(self, row: Row, listed: list[Any]) -> Steps:
        """A list that begins with the whole of the last one goes on with it."""
        wrapper = fields(fields(row.value).get("request")) or fields(row.value)
        self._scribe.move_to(row)
        for key in sorted(wrapper.keys() - _READ):
            self._scribe.gap(f"a field beside the messages ({key[:40]}), left in the file")
        self._model, opening = word(wrapper.get("model")), preamble(wrapper)
        values = [*opening, *listed]
        shared = self._conversation.go_on_with(map(read_message, map(_message_in, values)))
        for number, value in enumerate(values[shared:], shared + 1 - len(opening)):
            yield from self.take(
                Row(row.file, row.number or (number if number > 0 else None), value)
            )

    def take(self, row: Row) -> Steps:
        raw = _message_in(row.value)
        time = time_of(first(raw, "time", "timestamp", "created_at", "created"))
        yield time
        if not self._scribe.move_to(row, time):
            return
        if not raw:
            self._scribe.gap("a row that is not a message, kept as text")
            self._scribe.note("row", as_text(row.value))
            return
        message = read_message(raw)
        turn = turn_of(message, self._written(raw, message))
        if message.role not in ("memory", "identity"):
            self._conversation.append(turn)
        if (name := word(raw.get("id"))) and turn.part.spans:
            self._scribe.shelf.put(("id", name), (turn.part.speaker, turn.part.spans))

    def _written(self, raw: Fields, message: Message) -> Spans:
        scribe, name = self._scribe, word(raw.get("name")) or message.role
        causes = tuple(part.spans[0].position for part in self._cited(raw.get("causes")))
        origin = self._origin(raw, message)
        if message.role == "memory":
            return turns.remember(scribe, message.text, causes, origin, name)
        if message.role == "identity":
            if selfhood.is_new_version(scribe, message.text, causes):
                selfhood.revise(scribe, selfhood.lines_of(message.text, origin, name, causes))
            return ()
        if message.role == "assistant" and origin == "self":
            spans = conversation.reply(scribe, message, self._asked(raw, message, causes))
            scribe.shelf.put(("thought", message.text.strip()), spans[0])
            return spans
        spans = tuple(span for each in message.results for span in turns.finish(scribe, each)[0])
        for call in message.calls:
            spans += scribe.note(call.name, call.input, origin)
        if origin == "self" and (thought := scribe.shelf.get(("thought", message.text.strip()))):
            spans += (Span(*thought),)
        elif message.text:
            spans += scribe.said(origin, name, message.text, causes)
        return spans + turns.keep_the_rest(scribe, message)

    def _asked(self, raw: Fields, message: Message, causes: Causes) -> Causes:
        """The request behind a reply, if what it held is known."""
        model = message.model or self._model
        if "saw" in raw:
            parts = self._cited(raw["saw"])
            return (conversation.request(self._scribe, parts, model, causes),) if parts else causes
        return (self._conversation.request(model, causes),) if self._conversation.turns else causes

    def _cited(self, ids: Any) -> list[Part]:
        parts = []
        for name in filter(None, map(word, items(ids) or [ids])):
            if known := self._scribe.shelf.get(("id", name)):
                parts.append(Part(known[0], tuple(Span(*span) for span in known[1])))
            else:
                self._scribe.gap("an id that no earlier row has")
        return parts

    def _origin(self, raw: Fields, message: Message) -> Origin:
        if (stated := raw.get("origin")) in ORIGINS:
            return cast(Origin, stated)
        if stated:
            self._scribe.gap("an origin that mindlog does not have, passed over")
        if message.role == "user" and message.text.startswith(_TOOL_OUTPUT):
            return "world"
        usual: dict[str, Origin] = {"system": "scaffold", "assistant": "self"}
        return self._scribe.origins.get(message.role) or usual.get(message.role, "unknown")


FORMAT = Format(
    "chat",
    lambda row: bool(_list_in(row.value) or _message_in(row.value)),
    _read,
    "who wrote the user turns, times and causes, except where a row states them",
)
