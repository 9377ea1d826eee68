"""Choosing which words and phrases to test.

Nothing here looks at how one modality lines up with another. A choice that did would have seen
the answer, and the test's p would mean nothing.
"""

import numpy as np
from numpy.typing import NDArray

from mindlog.projections.audits.motifs.corpus import MODALITIES, Corpus, Indices, distinct
from mindlog.projections.wording import content_words

Phrase = tuple[int, ...]

MOST_TRIED = 20
_FEWEST_ITEMS = 4
_SHORTLIST = 100
_SAME_ITEMS = 0.7
_PHRASE_BONUS = 2.0
_FILLER = content_words(
    """able actually already always another anything around away back become best better both
    come different down each else even ever every everything feel find first get give go going
    good got great here itself keep kind know last less like little long look lot made make
    many maybe mean need never new next no not nothing off often once own perhaps quite rather
    really right said same say see seem since something sometimes still sure take tell thing
    think thinking thought time today try trying two under until use using want way well whether
    within without wonder yet write paint build compose search chapter"""
)


def candidates(corpus: Corpus) -> list[Phrase]:
    """Words and pairs that recur in several modalities, the rare and the bursty first."""
    is_filler = np.array([root in _FILLER or len(root) < 3 for root in corpus.words.numbers])
    words, items = np.divmod(corpus.postings, corpus.size)
    kept = corpus.is_fresh[items] & ~is_filler[words]
    phrases: list[Phrase] = [(int(word),) for word in _widest(corpus, words[kept], items[kept])]
    del words, items
    first, second, items = corpus.pairs
    kept, base = ~is_filler[first] & ~is_filler[second] & (first != second), len(is_filler)
    postings = distinct((first[kept] * base + second[kept]) * corpus.size + items[kept])
    phrases += [
        divmod(int(pair), base) for pair in _widest(corpus, *np.divmod(postings, corpus.size))
    ]
    having = {phrase: _fresh(corpus, phrase) for phrase in phrases}
    ranks = _ranks_in_modality(corpus)
    phrases.sort(key=lambda phrase: -_score(corpus, phrase, having[phrase], ranks))
    chosen: list[Phrase] = []
    for phrase in phrases:
        if len(chosen) < MOST_TRIED and not any(
            _is_same(having[phrase], having[other]) for other in chosen
        ):
            chosen.append(phrase)
    return chosen


def _fresh(corpus: Corpus, phrase: Phrase) -> Indices:
    items = corpus.having(phrase)
    return items.compress(corpus.is_fresh[items])


def _widest(corpus: Corpus, keys: Indices, items: Indices) -> Indices:
    """Of sorted keys, each beside an item that has it, those with the most breadth."""
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    lengths = np.diff(starts, append=len(keys))
    recurs = lengths >= _FEWEST_ITEMS
    rows = np.repeat(np.arange(recurs.sum()), lengths[recurs])
    cells = rows * len(MODALITIES) + corpus.channel[items[np.repeat(recurs, lengths)]]
    counts = np.bincount(cells, minlength=recurs.sum() * len(MODALITIES))
    breadth = _breadth(corpus, counts.reshape(-1, len(MODALITIES)))
    best = np.argsort(-breadth, kind="stable")[:_SHORTLIST]
    return keys[starts[recurs]][best[breadth[best] > 0]]


def _breadth(corpus: Corpus, counts: Indices) -> NDArray[np.float64]:
    """High for what is often in several modalities, yet not in most items. 0 for one modality."""
    rarity = np.log((corpus.is_fresh.sum() + 1) / counts.sum(axis=-1))
    breadth: NDArray[np.float64] = np.log1p(counts).sum(axis=-1) * rarity
    return np.where((counts > 0).sum(axis=-1) > 1, breadth, 0.0)


def _ranks_in_modality(corpus: Corpus) -> tuple[Indices, int]:
    """Each item's place in the commonest modality, or -1, and how many that has."""
    commonest = np.bincount(corpus.channel[corpus.is_fresh], minlength=1).argmax()
    is_in = corpus.is_fresh & (corpus.channel == commonest)
    return np.where(is_in, np.cumsum(is_in) - 1, -1), int(is_in.sum())


def _score(corpus: Corpus, phrase: Phrase, items: Indices, ranks: tuple[Indices, int]) -> float:
    counts = np.bincount(corpus.channel[items], minlength=len(MODALITIES))
    places, total = ranks[0][items], ranks[1]
    places = places[places >= 0]
    neighbours = (np.diff(places, append=places[:1] + total) <= 2).sum()
    burst = max((neighbours + 1) / (2 * len(places) ** 2 / total + 1), 1)
    cohesion = len(items) / min(len(_fresh(corpus, (word,))) for word in phrase)
    bonus = _PHRASE_BONUS * cohesion**0.5 if len(phrase) > 1 else 1
    return float(_breadth(corpus, counts) * (1 + np.log(burst)) * bonus)


def _is_same(one: Indices, other: Indices) -> bool:
    fewer, more = sorted((len(one), len(other)))
    if fewer < _SAME_ITEMS * more:
        return False
    return len(np.intersect1d(one, other, assume_unique=True)) >= _SAME_ITEMS * more
