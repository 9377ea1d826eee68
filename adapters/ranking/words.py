"""Likeness by shared words."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from heapq import nlargest
from itertools import chain
from math import sqrt

from mindlog.projections.wording import content_words

# So that a search costs no more as the years pass. An old text is found by its rarer words.
_LATEST_FOR_A_WORD = 128
_SHORTLIST = 24


class WordIndex:
    related = 0.12

    def __init__(self, text_at: Callable[[int], str]) -> None:
        self._text_at = text_at
        self._postings: dict[str, deque[int]] = defaultdict(
            lambda: deque(maxlen=_LATEST_FOR_A_WORD)
        )
        self._sizes: dict[int, int] = {}

    def add(self, positions: Iterable[int]) -> None:
        for position in positions:
            if position not in self._sizes:
                words = content_words(self._text_at(position))
                self._sizes[position] = len(words)
                for word in words:
                    self._postings[word].append(position)

    def catch_up(self, most_new: float, on_progress: Callable[[int], None]) -> bool:
        return True

    def scores(self, text: str, best: int) -> Iterable[tuple[int, float]]:
        """The cosine between the sets of words, for all that share any."""
        words = content_words(text)
        postings = [self._postings[word] for word in sorted(words) if word in self._postings]
        shared = Counter(chain.from_iterable(postings)).items()
        if any(len(found) == _LATEST_FOR_A_WORD for found in postings):
            likeliest = nlargest(best + _SHORTLIST, shared, lambda p: p[1] ** 2 / self._sizes[p[0]])
            shared = {
                at: len(words & content_words(self._text_at(at))) for at, _ in likeliest
            }.items()
        return ((at, count / sqrt(len(words) * self._sizes[at])) for at, count in shared)
