"""A list of messages, in which each reply saw those before it, as requests made of spans."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile
from operator import eq

from msgspec import Struct

from mindlog.adapters.importers import turns
from mindlog.adapters.importers.messages import Message
from mindlog.adapters.importers.scribe import Causes, Scribe, Spans
from mindlog.adapters.importers.shelf import digest
from mindlog.events import ModelRequested, Part, Speaker


class Turn(Struct, frozen=True, gc=False):
    likeness: bytes
    part: Part


def turn_of(message: Message, spans: Spans) -> Turn:
    speakers: dict[str, Speaker] = {"system": "system", "assistant": "assistant"}
    return Turn(_likeness(message), Part(speakers.get(message.role, "user"), spans))


def _likeness(message: Message) -> bytes:
    """The same for a reply and for its copy in the next request."""
    return digest(message.role, message.text, message.calls, message.results, message.strange)


class Conversation:
    """A request states only the turns that the last one did not begin with."""

    def __init__(self, scribe: Scribe) -> None:
        self._scribe = scribe
        self.turns: list[Turn] = []
        self._request = self._kept = 0

    def append(self, turn: Turn) -> None:
        self.turns.append(turn)

    def go_on_with(self, messages: Iterable[Message]) -> int:
        """How many of these are the turns so far: all of those, or none, which starts afresh."""
        opening = map(_likeness, islice(messages, len(self.turns)))
        if list(opening) != [turn.likeness for turn in self.turns]:
            self.turns, self._kept = [], 0
        return len(self.turns)

    def restate(self, messages: Iterable[Message], write: Callable[[Message], Spans]) -> None:
        """Make these the turns. `write` is called for each that is not among them already."""
        reusable: dict[bytes, deque[Turn]] = defaultdict(deque)
        for turn in self.turns:
            reusable[turn.likeness].append(turn)
        stated = [
            same.popleft() if (same := reusable[_likeness(each)]) else turn_of(each, write(each))
            for each in messages
        ]
        agreeing = takewhile(bool, map(eq, self.turns[: self._kept], stated))
        self.turns, self._kept = stated, sum(agreeing)

    def request(self, model: str, causes: Causes) -> int:
        kept = self._kept
        self._request = request(
            self._scribe,
            [turn.part for turn in self.turns[kept:]],
            model,
            causes,
            extends=self._request if kept else 0,
            keep=kept,
        )
        self._kept = len(self.turns)
        return self._request


def request(
    scribe: Scribe,
    parts: Sequence[Part],
    model: str,
    causes: Causes,
    *,
    extends: int = 0,
    keep: int = 0,
) -> int:
    return scribe.add(
        ModelRequested(
            origin="runtime",
            actor=turns.THINKER,
            causes=causes,
            role=turns.THINKER,
            model=model or "unknown",
            extends=extends,
            keep=keep,
            parts=tuple(parts),
        )
    )


def reply(scribe: Scribe, message: Message, causes: Causes) -> Spans:
    """The first span is the thought's, and those of its calls follow."""
    spans = turns.think(scribe, message, causes)
    for call in message.calls:
        spans += turns.dispatch(scribe, call, (spans[0].position,))
    for result in message.results:
        spans += turns.finish(scribe, result)[0]
    return spans + turns.keep_the_rest(scribe, message)
