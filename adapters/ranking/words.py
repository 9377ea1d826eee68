"""Likeness by shared words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from math import sqrt

from mindlog.projections.wording import content_words


class WordIndex:
    related = 0.12

    def __init__(self, text_at: Callable[[int], str]) -> None:
        self._text_at = text_at
        self._postings: dict[str, list[int]] = defaultdict(list)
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
        shared: Counter[int] = Counter()
        for word in words:
            shared.update(self._postings.get(word, ()))
        return ((at, count / sqrt(len(words) * self._sizes[at])) for at, count in shared.items())
