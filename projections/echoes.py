"""Following wording back along what each writer had in view. An echo is not a cause."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from mindlog.events import Event, IntentFound, ModelRequested, Origin, Reply, Span
from mindlog.projections.history import Events, slice_of, text_of
from mindlog.projections.prompts import parts_of
from mindlog.projections.wording import content_words, plain_words

SENTENCE = re.compile(r"[^\n.!?]+(?:[.!?]+(?=\w)[^\n.!?]*)*[.!?]*")
_LONGEST_REACH = 300
_FEWEST_SHARED = 2
_LEAST_SHARE = 0.5
NOT_WRITTEN_BY_A_MODEL = ("operator", "scaffold", "world", "peer")


class Echo(Struct, frozen=True):
    """`text` is the sentence in `source` that has the wording."""

    source: int
    text: str
    how: Literal["copied", "echoed"]


class Exposure(Struct, frozen=True):
    """Text that carried an attribute into `requests` earlier prompts. It is not shown to cause.

    `name` is that of a scaffold string, and `text` is the sentence with the cue.
    """

    source: int
    origin: Origin
    kind: str
    name: str
    attribute: str
    cue: str
    text: str
    requests: int
    first_request: int
    seen_by_writer: bool


class Echoes:
    """Remembers the prompts that it has read, since neighbouring lines share most of them."""

    def __init__(self, history: Events) -> None:
        self._history = history
        self._in_view: dict[int, dict[int, str]] = {}

    def trail(self, event: Event, line: str) -> list[Echo]:
        """From the event that holds the line back to where its wording first appeared."""
        trail: list[Echo] = []
        carried, phrase = content_words(line), plain_words(line)
        while True:
            if copied := self._copied_from(event):
                event = copied
                trail.append(Echo(event.position, line if not trail else trail[-1].text, "copied"))
            elif echo := self._best_echo(event, carried, phrase):
                event = self._history.event(echo.source)
                carried &= content_words(echo.text)
                trail.append(echo)
            else:
                return trail

    def request_of(self, event: Event) -> ModelRequested | None:
        """The request whose reply holds the event's words, if that is on record."""
        while event.causes and not isinstance(event, ModelRequested):
            if event.origin in NOT_WRITTEN_BY_A_MODEL and event.kind != "operator.reviewed":
                return None
            was_reply, event = isinstance(event, Reply), self._history.event(event.cause)
            if was_reply and not isinstance(event, ModelRequested):
                return None
        return event if isinstance(event, ModelRequested) else None

    def in_view(self, request: ModelRequested) -> dict[int, str]:
        """The words that the request had from each event."""
        if request.position not in self._in_view:
            spans: dict[int, dict[Span, None]] = defaultdict(dict)
            for part in parts_of(self._history, request):
                for span in part.spans:
                    if span.field != "values":
                        spans[span.position][span] = None
            self._in_view[request.position] = {
                source: "\n".join(slice_of(self._history.event(source), span) for span in own)
                for source, own in spans.items()
            }
        return self._in_view[request.position]

    def _copied_from(self, event: Event) -> Event | None:
        """Where the runtime took the words from, if no model wrote them afresh."""
        if isinstance(text := getattr(event, "text", ""), Span):
            return self._history.event(text.position)
        while event.causes and not isinstance(event, Reply | ModelRequested):
            was_intent, event = isinstance(event, IntentFound), self._history.event(event.cause)
            if was_intent:
                return event
        return None

    def _best_echo(self, event: Event, carried: frozenset[str], phrase: str) -> Echo | None:
        """The whole phrase beats shared words, more words beat fewer, and earlier beats later."""
        request = self.request_of(event)
        needed = max(_FEWEST_SHARED, len(carried) * _LEAST_SHARE)
        is_distinct = bool(carried) and phrase.count(" ") > 2
        best, found = (False, 0, 0), None
        for source, seen in self.in_view(request).items() if request else ():
            folded = seen.casefold()  # a stem is the start of its word, so this is a quick sieve
            if sum(word in folded or word == "not" for word in carried) < min(needed, len(carried)):
                continue
            for sentence in _sentences(seen):
                shared = len(carried & content_words(sentence))
                words = plain_words(sentence)
                is_whole = words == phrase or (is_distinct and phrase in words)
                if (is_whole or shared >= needed) and (rank := (is_whole, shared, -source)) > best:
                    best, found = rank, Echo(source, sentence, "echoed")
        return found


@lru_cache(maxsize=4096)
def _sentences(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (found.strip() for found in SENTENCE.findall(text))))


def sentence_at(text: str, offset: int) -> str:
    """The sentence around the offset, or the near part of a very long one."""
    around = SENTENCE.finditer(text, max(offset - _LONGEST_REACH, 0), offset + _LONGEST_REACH)
    return next((found[0].strip() for found in around if found.end() > offset), "")


def sentences_of(history: Events, event: Event) -> tuple[str, ...]:
    return _sentences(text_of(history, event))
