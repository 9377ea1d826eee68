"""Snapshots and indexes. All of it is derived from the log, and is thrown away on any doubt.

History is cut into blocks. The snapshot at the end of a block and the block's index are written
together, under the branch that owns the block's last event, so forks share their parents' blocks.
"""

import heapq
import shutil
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from zlib import crc32

import msgspec
from eventsourcing.persistence import (
    AggregateRecorder,
    IntegrityError,
    PersistenceError,
    StoredEvent,
)

from mindlog import events, projections
from mindlog.adapters.store.lineage import Lineage
from mindlog.adapters.store.lmdb_files import open_database
from mindlog.adapters.store.lmdb_persistence import LmdbAggregateRecorder
from mindlog.projections.history import BrokenReferenceError, index_term
from mindlog.projections.state import Fold, State

BLOCK = 256

_ROWS_PER_WRITE = 4096
_ROWS_PER_READ = 16
_decode_state = msgspec.msgpack.Decoder(State).decode


class _UnsoundError(PersistenceError):
    pass


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def state(self, lineage: Lineage) -> State:
        state = self._caught_up(lineage)
        return Fold(state).apply(lineage.events(after=state.position))

    def catch_up(self, lineage: Lineage) -> int:
        """Cache every whole block, and return the position up to which that goes."""
        return self._caught_up(lineage).position

    def find(
        self, lineage: Lineage, terms: Sequence[str], last: int, *, reverse: bool
    ) -> Iterator[int]:
        reached = last + 1 if reverse else 0
        try:
            for reached in self._merged(lineage, terms, last, reverse):
                yield reached
        except PersistenceError:
            self._discard()
            self.catch_up(lineage)
            rebuilt = self._merged(lineage, terms, last, reverse)
            yield from (p for p in rebuilt if (p < reached if reverse else p > reached))

    def _merged(
        self, lineage: Lineage, terms: Sequence[str], last: int, reverse: bool
    ) -> Iterator[int]:
        postings = [self._postings(lineage, term, last, reverse) for term in set(terms)]
        return iter(heapq.merge(*postings, reverse=reverse))

    @cached_property
    def _recorder(self) -> AggregateRecorder:
        try:
            return self._open()
        except (PersistenceError, OSError):
            shutil.rmtree(self._folder, ignore_errors=True)
        try:
            return self._open()
        except (PersistenceError, OSError):
            return _in_memory()

    def _open(self) -> AggregateRecorder:
        path = self._folder / f"{_code_fingerprint()}.mdb"
        self._folder.mkdir(0o700, exist_ok=True)
        if not path.exists():
            for outdated in self._folder.iterdir():
                if not outdated.name.startswith(path.name):
                    outdated.unlink(missing_ok=True)
        return LmdbAggregateRecorder(open_database(path), "snapshots")

    def _discard(self) -> None:
        vars(self).pop("_recorder", None)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _caught_up(self, lineage: Lineage) -> State:
        if lineage.head < BLOCK:
            return State()
        for _ in range(2):
            try:
                return self._fill(lineage, self._latest_snapshot(lineage))
            except PersistenceError:
                self._discard()
        self._recorder = _in_memory()
        return self._fill(lineage, State())

    def _latest_snapshot(self, lineage: Lineage) -> State:
        for segment in reversed(lineage.segments):
            for row in self._recorder.select_events(
                segment.branch, gt=segment.base, lte=segment.last, desc=True, limit=1
            ):
                payload = _checked(row)
                if payload[:64].decode() != lineage.hash_at(row.originator_version):
                    raise _UnsoundError("the snapshot is of another history")
                return _decode_state(payload[64:])
        return State()

    def _fill(self, lineage: Lineage, state: State) -> State:
        ends = range(state.position + BLOCK, lineage.head + 1, BLOCK)
        if not ends:
            return state
        fold, unread = Fold(state), lineage.events(after=state.position)
        rows: list[StoredEvent] = []
        for end in ends:
            block = list(islice(unread, BLOCK))
            if fold.apply(block).position != end:
                raise BrokenReferenceError(f"an event before {end} is missing or misplaced")
            owner = lineage.owner(end)
            snapshot = lineage.hash_at(end).encode() + msgspec.msgpack.encode(state)
            rows += [_row(owner, end, snapshot), *_index_rows(owner, end, block)]
            if len(rows) >= _ROWS_PER_WRITE or end == ends[-1]:
                self._write(rows)
                rows = []
        return state

    def _write(self, rows: list[StoredEvent]) -> None:
        try:
            self._recorder.insert_events(rows)
        except IntegrityError:  # another process has cached some of these blocks meanwhile
            blocks: dict[int, list[StoredEvent]] = defaultdict(list)
            for row in rows:
                blocks[row.originator_version].append(row)
            for block in blocks.values():
                with suppress(IntegrityError):
                    self._recorder.insert_events(block)

    def _postings(self, lineage: Lineage, term: str, last: int, reverse: bool) -> Iterator[int]:
        segments = [s for s in lineage.between(0, last) if s.base // BLOCK < s.last // BLOCK]
        for segment in reversed(segments) if reverse else segments:
            low, high = segment.base, segment.last
            while rows := self._recorder.select_events(
                f"{segment.branch}/{term}", gt=low, lte=high, desc=reverse, limit=_ROWS_PER_READ
            ):
                for row in rows:
                    positions = array("Q", _checked(row))
                    yield from reversed(positions) if reverse else positions
                reached = rows[-1].originator_version
                low, high = (low, reached - 1) if reverse else (reached, high)


def _index_rows(owner: str, end: int, block: list[events.Event]) -> Iterator[StoredEvent]:
    positions: dict[tuple[type[events.Event], str], list[int]] = defaultdict(list)
    for event in block:
        positions[type(event), event.origin].append(event.position)
    for (kind, origin), found in positions.items():
        term = index_term(str(kind.__struct_config__.tag), origin)
        yield _row(f"{owner}/{term}", end, array("Q", found).tobytes())


def _row(stream: str, end: int, payload: bytes) -> StoredEvent:
    return StoredEvent(stream, end, str(crc32(payload)), payload)


def _checked(row: StoredEvent) -> bytes:
    if row.topic != str(crc32(row.state)):
        raise _UnsoundError("a checksum does not match")
    return row.state


def _in_memory() -> AggregateRecorder:
    from eventsourcing.popo import POPOAggregateRecorder

    return POPOAggregateRecorder()


def _code_fingerprint() -> str:
    """Folds that were changed never read what their earlier versions cached."""
    checksum = crc32(Path(__file__).read_bytes())
    for package in (events, projections):
        for module in sorted(Path(package.__path__[0]).glob("*.py")):
            checksum = crc32(module.read_bytes(), checksum)
    return f"{checksum:08x}"
