"""The holdings with their words, cached so that nothing has to read them all at its start."""

from array import array
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct, field

from mindlog.adapters.ranking.words import WordIndex
from mindlog.adapters.store.cache import fingerprint
from mindlog.adapters.store.lineage import Lineage
from mindlog.projections.history import text_at
from mindlog.projections.holdings import HELD, Among, Holdings, events_of

SAVED_EVERY = 1024
# One copy stays in each era, so that a fork of the distant past has at most an era to read.
ERA = 65_536


class Catalogue(Struct):
    """It has taken every event up to `position`, and was last cached at `saved`."""

    position: int
    saved: int
    holdings: Holdings
    words: dict[Among, WordIndex] = field(
        default_factory=lambda: {name: WordIndex() for name in get_args(Among)}
    )

    def words_of(self, among: Among, text_at: Callable[[int], str]) -> WordIndex:
        self.words[among].catch_up(self.holdings.added[among], text_at)
        return self.words[among]


_encode = msgspec.msgpack.Encoder(enc_hook=array.tobytes).encode
_decode = msgspec.msgpack.Decoder(Catalogue, dec_hook=lambda _, packed: array("I", packed)).decode


def load_catalogue(lineage: Lineage, since: int) -> Catalogue:
    """At the head of the lineage, with what entered after `since`."""
    found = lineage.cache.recall(lineage, _name(since), since, lineage.head)
    catalogue = _decode(found[1]) if found else Catalogue(since, since, Holdings(since))
    stops = _stops(lineage, catalogue.position)
    for event in events_of(lineage, *HELD, after=catalogue.position):
        while stops[-1] < event.position:
            catalogue.position = stops.pop()
            save_if_due(catalogue, lineage)
        catalogue.holdings.take(event)
    for catalogue.position in reversed(stops):
        save_if_due(catalogue, lineage)
    return catalogue


def save_if_due(catalogue: Catalogue, lineage: Lineage) -> None:
    position = catalogue.position
    if catalogue.saved + SAVED_EVERY <= position <= lineage.head:
        catalogue.saved = position
        for among in catalogue.words:
            catalogue.words_of(among, partial(text_at, lineage))
        name, payload = _name(catalogue.holdings.since), _encode(catalogue)
        lineage.cache.remember(lineage, name, position, payload, replacing=(position - 1) % ERA)


def _stops(lineage: Lineage, after: int) -> list[int]:
    """Where it may be cached, last first. At a fork's base, it serves the fork's siblings too."""
    stops = {*range(ERA, lineage.head, ERA), lineage.segments[-1].base}
    return [lineage.head, *sorted((stop for stop in stops if stop > after), reverse=True)]


@cache
def _name(since: int) -> str:
    return f"catalogue/{fingerprint(Path(__file__).parent.glob('*.py'))}/{since}"
