"""The holdings with their words, cached so that nothing has to read them all at its start."""

from array import array
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import msgspec
from msgspec import Struct

from mindlog.adapters.ranking.words import WordIndex
from mindlog.adapters.store.cache import fingerprint
from mindlog.adapters.store.lineage import Lineage
from mindlog.projections.history import text_at
from mindlog.projections.holdings import HELD, Among, Holdings, events_of

SAVED_EVERY = 1024
# One copy stays in each era, so that a fork of the distant past has at most an era to read.
ERA = 65_536


class _Cached(Struct):
    position: int
    holdings: Holdings
    words: dict[Among, msgspec.Raw]


_encode = msgspec.msgpack.Encoder(enc_hook=array.tobytes).encode
_decode = partial(msgspec.msgpack.decode, dec_hook=lambda _, packed: array("I", packed))


class Catalogue:
    """It has taken every event up to `position`, and was last cached at `saved`."""

    def __init__(self, cached: _Cached) -> None:
        self.position = self.saved = cached.position
        self.holdings, self._packed = cached.holdings, cached.words
        self._words: dict[Among, WordIndex] = {}

    def words_of(self, among: Among, text_at: Callable[[int], str]) -> WordIndex:
        if among not in self._words:
            packed = self._packed.pop(among, None)
            self._words[among] = _decode(packed, type=WordIndex) if packed else WordIndex()
        self._words[among].catch_up(self.holdings.added[among], text_at)
        return self._words[among]

    def save_if_due(self, lineage: Lineage) -> None:
        position, holdings = self.position, self.holdings
        if self.saved + SAVED_EVERY <= position <= lineage.head:
            self.saved, read = position, partial(text_at, lineage)
            words = {
                name: msgspec.Raw(_encode(self.words_of(name, read))) for name in holdings.added
            }
            payload, era = _encode(_Cached(position, holdings, words)), (position - 1) % ERA
            lineage.cache.remember(lineage, _name(holdings.since), position, payload, replacing=era)


def load_catalogue(lineage: Lineage, since: int) -> Catalogue:
    """At the head of the lineage, with what entered after `since`."""
    found = lineage.cache.recall(lineage, _name(since), since, lineage.head)
    cached = _decode(found[1], type=_Cached) if found else _Cached(since, Holdings(since), {})
    catalogue = Catalogue(cached)
    stops = _stops(lineage, catalogue.position)
    for event in events_of(lineage, *HELD, after=catalogue.position):
        while stops[-1] < event.position:
            catalogue.position = stops.pop()
            catalogue.save_if_due(lineage)
        catalogue.holdings.take(event)
    for catalogue.position in reversed(stops):
        catalogue.save_if_due(lineage)
    return catalogue


def _stops(lineage: Lineage, after: int) -> list[int]:
    """Where it may be cached, last first. At a fork's base, it serves the fork's siblings too."""
    stops = {*range(ERA, lineage.head, ERA), lineage.segments[-1].base}
    return [lineage.head, *sorted((stop for stop in stops if stop > after), reverse=True)]


@cache
def _name(since: int) -> str:
    return f"catalogue/{fingerprint(Path(__file__).parent.glob('*.py'))}/{since}"
