"""`Recorder`, which logs the calls, actions and memories of an agent loop that is not mindlog's."""

import atexit
import json
import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, cast

from mindlog.adapters.api.agent import Agent
from mindlog.adapters.recording import self_document, tool_events
from mindlog.adapters.recording.event_writer import Causes, checked_origin
from mindlog.adapters.recording.file_watcher import FileWatcher
from mindlog.adapters.recording.session import Session
from mindlog.adapters.services.workspace import Workspace, operator_name
from mindlog.adapters.store.location import StorePath, locate
from mindlog.adapters.store.store import Store
from mindlog.adapters.wire.formats import read_response
from mindlog.adapters.wire.json_rows import as_text, unicode, word
from mindlog.adapters.wire.messages import Call, Message, Result, is_message, read_message, reply_in
from mindlog.adapters.wire.recorded_bodies import body_of
from mindlog.domain.ports import Failure
from mindlog.events import MindlogError, Origin
from mindlog.events.refs import check_branch_name

T = TypeVar("T")
Client = TypeVar("Client")

_Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

_SOURCE = "recorder"


class Recorder:
    """Records another program's agent on a branch. The store and branch are made if missing.

    Each method's events are on disk when it returns. It returns a position, which can be given as a
    cause or to `why`. `last_thought` is the position of the last reply.
    """

    def __init__(
        self,
        store: StorePath = None,
        branch: str = "main",
        *,
        source: _Paths = (),
        watch: _Paths = (),
    ) -> None:
        """`source` and `watch` are files or folders, as for `mindlog record`."""
        check_branch_name(branch)
        self._store, self._branch = Store(locate(store), create=True), branch
        self._lock = threading.RLock()
        self._watcher, sources = FileWatcher(_listed(watch)), _listed(source)
        self._session = Session(
            self._store, branch, sources=sources, watcher=self._watcher, name=_SOURCE
        )
        self._session.attribution.system_is_scaffold = not sources
        self._writer = self._session.writer
        self.last_thought = 0
        self.read_files()
        if watch:
            atexit.register(self._read_files_at_exit)

    @property
    def agent(self) -> Agent:
        """The recorded branch as an `Agent`, for `why`, `blame` and the audits."""
        return Agent(Workspace(self._store, self._branch))

    def scaffold(self, name: str, text: str) -> int:
        """Register a prompt string. A template is recognised by the text between its {fields}."""
        if not text:
            raise MindlogError(f"the prompt string {name!r} is empty", hint="leave it out")
        with self._lock:
            return self._session.register(_name(name), unicode(text))

    def said(self, text: str, *, name: str | None = None) -> int:
        """Record what a person typed. Call it before the request that carries the text."""
        who = _name(name or operator_name())
        return self._write(lambda: self._writer.said("operator", who, unicode(text))[0].position)

    def wrap(self, client: Client) -> Client:
        """Return a copy of an `anthropic` or `openai` client whose calls are recorded."""
        from mindlog.adapters.recording.sdk_calls import CallSink
        from mindlog.adapters.recording.sdk_clients import wrapped

        return cast(Client, wrapped(client, CallSink(self._begin, self._end)))

    def read_files(self) -> None:
        """Record what has changed in the watched files. Each request does, and so does the exit."""
        with self._lock:
            self._session.files(self._watcher.changed())
            for problem in self._watcher.new_problems():
                warnings.warn(problem, stacklevel=2)

    def call(self, messages: Any, response: Any, **options: Any) -> int:
        """Record a finished call to any vendor's model. `options` are those of `request`."""
        with self._lock:
            return self.reply(self.request(messages, **options), response)

    def request(
        self,
        messages: Any,
        *,
        model: str = "",
        system: Any = None,
        tools: Any = None,
        causes: Iterable[int] | None = None,
        **parameters: Any,
    ) -> int:
        """Record a request. `messages` is a list in OpenAI's or Anthropic's shape, or a string.

        `parameters` are the body's other fields, such as `temperature`, which a rerun sends too.
        By default the causes are the person's words and the results that follow the last reply.
        """
        is_text = isinstance(messages, str)
        listed = _plain([{"role": "user", "content": messages}] if is_text else messages)
        if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
            raise MindlogError(
                "these are not chat messages", hint="give a string, or a list of dicts"
            )
        given = _plain({"model": model, "system": system, "tools": tools})
        named = {key: value for key, value in given.items() if value}
        wire, body = body_of(named | _plain(parameters) | {"messages": listed})
        checked = None if causes is None else self._checked(causes)
        return self._begin(wire, json.dumps(body).encode(), "", checked)

    def reply(self, request: int, response: Any) -> int:
        """Record a reply: a string, a message, or a whole response as a dict or an SDK's object."""
        return self._end(self._checked([request])[0], _reply_in(_plain(response)))

    def failure(self, request: int, reason: str) -> int:
        """Record that a request got no reply, and why."""
        with self._lock:
            return self._session.fail(self._checked([request])[0], "error", reason)

    def action(
        self, handler: str, given: Any, result: Any, *, causes: Iterable[int], failed: bool = False
    ) -> int:
        """Record an action that was not a vendor's tool call, and return its result's position."""
        call, checked = Call("", _name(handler), as_text(_plain(given))), self._checked(causes)
        returned = Result("", as_text(_plain(result)), failed)

        def write() -> int:
            tool_events.dispatch(self._writer, call, checked)
            return tool_events.finish(self._writer, returned)[0].position

        return self._write(write)

    def memory(self, text: str, *, causes: Iterable[int], origin: Origin = "self") -> int:
        """Record a memory that the loop stored."""
        checked, who = self._checked(causes), checked_origin(origin)
        return self._write(
            lambda: (
                tool_events.remember(self._writer, unicode(text), checked, who, _SOURCE)[0].position
            )
        )

    def identity(self, text: str, *, causes: Iterable[int], origin: Origin = "self") -> None:
        """Record the lines that changed, given the whole self-document as it now stands."""
        author = self_document.Line(
            unicode(text), checked_origin(origin), _SOURCE, self._checked(causes)
        )
        self._write(lambda: self_document.revise(self._writer, author.lines(), author))

    def _read_files_at_exit(self) -> None:
        with suppress(MindlogError, OSError):  # the next start reads them again
            self.read_files()

    def _begin(self, wire: str, body: bytes, upstream: str, causes: Causes | None = None) -> int:
        with self._lock:
            self.read_files()
            return self._session.begin(wire, body, upstream=upstream, causes=causes)

    def _end(self, request: int, outcome: Message | Failure) -> int:
        with self._lock:
            if isinstance(outcome, Failure):
                return self._session.fail(request, outcome.reason, outcome.detail)
            self.last_thought = self._session.end(request, outcome)
            return self.last_thought

    def _write(self, work: Callable[[], T]) -> T:
        with self._lock:
            return self._session.write(work)

    def _checked(self, causes: Iterable[int]) -> Causes:
        listed, head = tuple(dict.fromkeys(causes)), self._store.head(self._branch)
        for cause in listed:
            if type(cause) is not int or not 1 <= cause <= head:
                raise MindlogError(
                    f"{cause!r} is not an event of {self._branch}",
                    hint="a cause is a position that the recorder returned",
                )
        return listed


def _listed(paths: _Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))


def _reply_in(response: Any) -> Message:
    if not isinstance(response, dict):
        return read_message({"role": "assistant", "content": response})
    if known := read_response(response):
        return known
    raw = reply_in(response) | {"role": "assistant"}
    if not is_message(raw):
        raise MindlogError(
            f"the response holds no reply: its fields are {', '.join(response) or 'none'}",
            hint="give the reply's text, its message, or the whole response",
        )
    return read_message(raw)


def _name(name: str) -> str:
    return unicode(word(name))


def _plain(value: Any) -> Any:
    """Return the value as plain JSON data, converting any SDK objects in it."""
    return json.loads(unicode(json.dumps(value, default=_dumped, ensure_ascii=False)))


def _dumped(value: Any) -> Any:
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else str(value)
