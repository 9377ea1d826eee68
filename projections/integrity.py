"""Checking a hash chain, and naming the first event that breaks it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from msgspec import Struct

from mindlog.events import BranchForked, Event, MindlogError, ModelRequested, Span
from mindlog.events.codec import NO_HASH, MalformedError, decode, decode_strictly, hash_of


class DamageError(MindlogError):
    """`problem` is altered, missing, reordered or invalid."""

    def __init__(self, branch: str, position: int, problem: str, detail: str) -> None:
        super().__init__(
            f"{branch}@{position} is {problem}: {detail}",
            hint="the events before it check out; take the rest from a sound copy",
        )
        self.branch, self.position, self.problem = branch, position, problem


class Tip(Struct, frozen=True, gc=False):
    """The last sound event of a chain."""

    branch: str
    position: int = 0
    hash: str = NO_HASH
    time: int = 0


def check_chain(
    branch: str, base: Tip, lines: Iterable[bytes], last_hash: str
) -> Iterator[tuple[Event, bytes, str]]:
    """Yield each of a branch's own events with its line and hash, or raise `DamageError`.

    `last_hash` is the start of the last line's hash, as far as it is known.
    """
    lines = iter(lines)
    position, previous, time = base.position, base.hash, base.time
    for line in lines:
        position += 1
        try:
            event = decode_strictly(line)
        except MalformedError as error:
            raise DamageError(branch, position, "altered", str(error)) from error
        if event.position != position or event.prev != previous or event.branch != branch:
            owner = base.branch if position == base.position + 1 else branch
            raise _diagnose(branch, Tip(owner, position - 1, previous), line, lines, last_hash)
        if flaw := _flaw(event, time, base):
            raise DamageError(branch, position, "invalid", flaw)
        previous, time = hash_of(line), event.time
        yield event, line, previous


def _diagnose(
    branch: str, tip: Tip, line: bytes, rest: Iterator[bytes], last_hash: str
) -> DamageError:
    event, position = decode(line), tip.position + 1
    following = list(islice(rest, 1))
    is_intact = (
        any(later.prev == hash_of(line) for later in _readable(following))
        if following
        else hash_of(line).startswith(last_hash)
    )
    if event.prev == tip.hash:
        return DamageError(branch, position, "altered", "its branch or position was changed")
    if event.branch != branch:
        return DamageError(event.branch, event.position - 1, "missing", "no line leads to the next")
    if event.position != position:
        displaced = event.position < position or any(
            later.position == position for later in _readable(chain(following, rest))
        )
        problem = "reordered" if displaced else "missing"
        return DamageError(branch, position, problem, f"event {event.position} is in its place")
    if is_intact and tip.position:
        detail = f"its hash is not the one that event {position} recorded"
        return DamageError(tip.branch, tip.position, "altered", detail)
    return DamageError(branch, position, "altered", "it does not continue the chain")


def _readable(lines: Iterable[bytes]) -> Iterator[Event]:
    for line in lines:
        try:
            yield decode(line)
        except MalformedError:
            continue


def _flaw(event: Event, earliest: int, base: Tip) -> str:
    position = event.position
    if event.time < earliest:
        return "its time is before that of the event before it"
    if event.causes and max(event.causes) >= position:
        return "it names a cause that does not come before it"
    if isinstance(event, ModelRequested):
        if event.extends >= position or event.template >= position:
            return "it builds on an event that does not come before it"
        for part in event.parts:
            for span in part.spans:
                if span.position > position:
                    return "it quotes an event that comes after it"
    elif isinstance(text := getattr(event, "text", ""), Span) and text.position >= position:
        return "it quotes an event that does not come before it"
    starts_fork = base.position > 0 and position == base.position + 1
    if isinstance(event, BranchForked):
        return "" if starts_fork and event.parent == base.branch else "no fork begins there"
    return "a fork must begin with branch.forked" if starts_fork else ""
