"""The proxy's end of the socket to the writer process. Nothing here ever waits for the writer."""

import asyncio
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

import msgspec

from mindlog.adapters.proxy import protocol
from mindlog.adapters.proxy.protocol import LENGTH, Closed, Missed, Progress, RecordingPlan, Trouble
from mindlog.adapters.proxy.threads import in_thread
from mindlog.adapters.wire.json_rows import unicode
from mindlog.events import MindlogError

MAX_BACKLOG_BYTES = 256 * 2**20

_FLUSH_SECONDS = 0.02
_MAX_WRITERS = 4
_decode = msgspec.msgpack.Decoder(protocol.FromWriter).decode


class WriterProcess:
    """One run of the writer. `opened` is set once it has opened the store, or has failed to."""

    def __init__(self, plan: RecordingPlan) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.sendall(b"".join(protocol.frame(plan)))
        with theirs:
            # In a group of its own, it outlives a signal that ends the agent, and drains the rest.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "mindlog.adapters.proxy.writer"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                process_group=0,
            )
        self.opened = asyncio.Event()
        self.progress: Progress | None = None
        self.closed: Closed | None = None
        self.begun = 0
        self._unsent = bytearray()
        self._stream: asyncio.StreamWriter | None = None

    @property
    def backlog(self) -> int:
        return len(self._unsent) + (
            self._stream.transport.get_write_buffer_size() if self._stream else 0
        )

    def send(self, message: protocol.ToWriter) -> None:
        """Queue a message. They go in batches, so that the writer wakes when the call has left."""
        if not self._unsent:
            asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self._flush)
        for piece in protocol.frame(message):
            self._unsent += piece

    async def listen(self, on_trouble: Callable[[Trouble], None]) -> None:
        """Take the writer's messages until it exits."""
        reader, self._stream = await asyncio.open_connection(sock=self._socket)
        self._flush()
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                (length,) = LENGTH.unpack(await reader.readexactly(LENGTH.size))
                match _decode(await reader.readexactly(length)):
                    case Progress() as progress:
                        self.progress = progress
                        self.opened.set()
                    case Trouble() as trouble:
                        on_trouble(trouble)
                    case Closed() as closed:
                        self.closed = closed
        self._stream.close()
        await in_thread(self.process.wait)
        self.opened.set()

    def _flush(self) -> None:
        if self._stream:
            batch, self._unsent = self._unsent, bytearray()
            if not self._stream.is_closing():
                self._stream.write(batch)


class Outbox:
    """Hands calls to the writer. When that is too far behind, or gone, they count as missed."""

    def __init__(self, plan: RecordingPlan, warn: Callable[[str, str], None]) -> None:
        self._plan, self._warn = plan, warn
        self._writers = [WriterProcess(plan)]
        self._trouble: Trouble | None = None
        self._is_open = self._is_behind = self._is_closing = False
        self._missed = 0
        self._watcher = plan.watcher()

    @property
    def writer(self) -> WriterProcess:
        return self._writers[-1]

    @property
    def missed(self) -> int:
        return self._missed + sum(each.progress.missed for each in self._writers if each.progress)

    async def open(self, seconds: float) -> None:
        """Raise if the store cannot be opened. One that is merely busy is not waited for long."""
        self._supervising = asyncio.create_task(self._supervise())
        with suppress(TimeoutError):
            await asyncio.wait_for(self.writer.opened.wait(), seconds)
            if not self.writer.progress:
                trouble = self._trouble or Trouble("the log's writer did not start", "")
                raise MindlogError(trouble.message, hint=trouble.hint)
        self._is_open = True
        self.read_files()

    def admit(self, size: int, time: int) -> int | None:
        """Return the number of a new call of `size` bytes, or None if there is no room for it."""
        if self._supervising.done():
            self._missed += 1
            return None
        was_behind, self._is_behind = self._is_behind, not self.has_room(size)
        if self._is_behind:
            if not was_behind:
                self._warn("the log has fallen too far behind, so calls go unrecorded", "")
            self.miss("the log had fallen too far behind")
            return None
        self.read_files(time)
        self.writer.begun += 1
        return self.writer.begun

    def read_files(self, time: int = 0) -> None:
        """Send the watched files' changes. The writer may lag, and would find later versions."""
        if changes := self._watcher.changed():
            named = {unicode(file): text for file, text in changes.items()}
            self.writer.send(protocol.Files(time or protocol.now(), named))
        for problem in self._watcher.new_problems():
            self._warn(problem, "")

    def has_room(self, size: int) -> bool:
        return self.writer.backlog + size <= MAX_BACKLOG_BYTES

    def miss(self, why: str, calls: int = 1) -> None:
        self._missed += calls
        self.writer.send(Missed(calls, why))

    async def drain(self) -> None:
        """Return once the writer has logged all that it was given."""
        self._is_closing = True
        self.read_files()
        self.writer.send(protocol.Goodbye())
        await asyncio.shield(self._supervising)

    async def _supervise(self) -> None:
        """Start another writer if one dies, and tell it how many calls went with the last."""
        while True:
            await self.writer.listen(self._on_trouble)
            progress = self.writer.progress
            if self.writer.closed or not self._is_open:
                return
            lost = self.writer.begun - (progress.settled if progress else 0)
            if len(self._writers) == _MAX_WRITERS:
                self._warn("the log's writer keeps stopping, so nothing more is recorded", "")
                self._missed += lost
                return
            self._warn("the log's writer stopped, and is being started again", "")
            self._writers.append(WriterProcess(self._plan))
            self.miss("the log's writer stopped", lost)
            self._watcher = self._plan.watcher()
            self.read_files()
            if self._is_closing:
                self.writer.send(protocol.Goodbye())

    def _on_trouble(self, trouble: Trouble) -> None:
        self._trouble = trouble
        if self._is_open:
            self._warn(trouble.message, trouble.hint)
