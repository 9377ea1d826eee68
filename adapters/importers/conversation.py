"""A list of messages, in which each reply saw those before it, as requests made of spans."""

from collections.abc import Sequence

from mindlog.adapters.importers import turns
from mindlog.adapters.importers.messages import Message
from mindlog.adapters.importers.scribe import Causes, Scribe, Spans
from mindlog.adapters.importers.shelf import digest
from mindlog.events import ModelRequested, Part, Speaker

_SPEAKERS: dict[str, Speaker] = {"system": "system", "assistant": "assistant"}


def part_of(message: Message, spans: Spans) -> Part:
    return Part(_SPEAKERS.get(message.role, "user"), spans)


def likeness(message: Message) -> bytes:
    """The same for a reply and for its copy in the next request."""
    return digest(message.role, message.text, message.calls, message.results, message.strange)


class Conversation:
    """The next request is the first `kept` parts of the last one, and then the `new` ones."""

    def __init__(self, scribe: Scribe) -> None:
        self._scribe, self._last = scribe, 0
        self.kept = 0
        self.new: list[Part] = []

    def request(self, model: str, causes: Causes) -> int:
        extends = self._last if self.kept else 0
        self._last = request(self._scribe, self.new, model, causes, extends=extends, keep=self.kept)
        self.kept, self.new = self.kept + len(self.new), []
        return self._last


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
