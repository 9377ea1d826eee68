"""Importing an export. Nothing is written until the whole file has been checked."""

import pickle
from collections.abc import Iterator
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from eventsourcing.persistence import IntegrityError
from msgspec import Struct

from mindlog.adapters.store.application import stored_line
from mindlog.adapters.store.exports import Chain, ExportReader
from mindlog.adapters.store.ledger import Ledger
from mindlog.adapters.store.location import Address
from mindlog.adapters.store.store import Branch, Store
from mindlog.events import MindlogError
from mindlog.events.codec import decode
from mindlog.projections.spend import ledger_day

_EVENTS_PER_WRITE = 10_000

# branch, position, line, hash, and whether the event enters the ledger
_Row = tuple[str, int, bytes, str, bool]


class ImportedBranch(Struct, frozen=True):
    branch: str
    is_new: bool
    added: int
    head: int


def import_export(file: IO[bytes], name: str, address: Address) -> list[ImportedBranch]:
    """An import that is cut short leaves sound branches, which the same import completes."""
    reader = ExportReader(file, name)
    rows = (
        (event.branch, event.position, line, line_hash, ledger_day(event) is not None)
        for event, line, line_hash in reader
    )
    with TemporaryFile() as spool:
        while batch := list(islice(rows, _EVENTS_PER_WRITE)):
            pickle.dump(batch, spool)
        store = Store(address, create=True)
        with store.locks.appending():
            held = {name: _held_up_to(store, own) for name, own in reader.chains.items()}
            for batch in _batches(spool):
                _write(store, reader.chains, [row for row in batch if row[1] > held[row[0]]])
    for branch in reader.chains:
        store.cache.catch_up(store.lineage(branch))
    return [
        ImportedBranch(
            name, held[name] == own.branch.base, max(own.last - held[name], 0), store.head(name)
        )
        for name, own in reader.chains.items()
    ]


def _batches(spool: IO[bytes]) -> Iterator[list[_Row]]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)


def _held_up_to(store: Store, own: Chain) -> int:
    """The position up to which the store already has the branch."""
    name = own.branch.name
    if (existing := store.branch(name)) is None:
        return own.branch.base
    lineage = store.lineage(name)
    shared = min(lineage.head, own.last)
    if existing != own.branch or lineage.hash_at(shared) != own.tip(shared).hash:
        raise MindlogError(
            f"the store has another history under the name {name}",
            hint="import into a new store, with --store",
        )
    if lineage.head < own.last and store.locks.is_running(name):
        raise MindlogError(f"{name} has a runner", hint="stop it, then import again")
    return lineage.head


def _write(store: Store, chains: dict[str, Chain], rows: list[_Row]) -> None:
    begun: list[Branch] = []
    ledgers: dict[str, Ledger] = {}
    for branch, position, line, _, enters_ledger in rows:
        if position == chains[branch].branch.base + 1:
            begun.append(chains[branch].branch)
        if enters_ledger:
            root = _root_of(chains, branch)
            if root not in ledgers:
                ledgers[root] = store.ledger(root)
            ledgers[root].enter([decode(line)])
    events = [stored_line(*row[:4]) for row in rows]
    totals = [total for ledger in ledgers.values() for total in ledger.rows()]
    try:
        store.insert([*store.claim_rows(begun), *events, *totals])
    except IntegrityError:
        raise MindlogError(
            "the store was written to during the import", hint="import again, which completes it"
        ) from None


def _root_of(chains: dict[str, Chain], name: str) -> str:
    while parent := chains[name].branch.parent:
        name = parent
    return name
