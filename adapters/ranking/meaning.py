"""Likeness by meaning: the cosine between embeddings."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from mindlog.adapters.ranking.vectors import Vector, VectorCache

Embed = Callable[[str], Vector]

_BATCH = 256


def load_embedder(path: Path) -> Embed:
    from mindlog.adapters.ranking.embedder import Embedder

    return Embedder(path)


class Embeddings:
    """The model is loaded when a text first turns up that the cache lacks."""

    def __init__(self, model: str, path: Path, folder: Path) -> None:
        self._path, self._cache = path, VectorCache(folder, model)

    @cached_property
    def _embed(self) -> Embed:
        return load_embedder(self._path)

    def of(self, texts: Sequence[str], most_new: float) -> tuple[list[Vector], int]:
        """The vectors of as many of the texts as that allows, and how many of them are new."""
        vectors, new = list[Vector](), dict[str, Vector]()
        for text, cached in zip(texts, self._cache.get(texts), strict=True):
            if cached is None and text not in new:
                if len(new) >= most_new:
                    break
                new[text] = self._embed(text)
            vectors.append(new[text] if cached is None else cached)
        if new:
            self._cache.put(new)
        return vectors, len(new)


class MeaningIndex:
    related = 0.25

    def __init__(self, text_at: Callable[[int], str], embeddings: Embeddings) -> None:
        self._text_at, self._embeddings = text_at, embeddings
        self._waiting: deque[int] = deque()
        self._positions: list[int] = []
        self._rows: Vector = np.empty((0, 0), np.float32)

    def add(self, positions: Iterable[int]) -> None:
        self._waiting += positions

    def catch_up(self, most_new: float, on_progress: Callable[[int], None]) -> bool:
        """Whether nothing is left waiting. `on_progress` is given how much is, after slow work."""
        while self._waiting:
            batch = [self._waiting[at] for at in range(min(_BATCH, len(self._waiting)))]
            vectors, new = self._embeddings.of([self._text_at(at) for at in batch], most_new)
            for vector in vectors:
                self._append(self._waiting.popleft(), vector)
            if len(vectors) < len(batch):
                return False
            most_new -= new
            if new and self._waiting:
                on_progress(len(self._waiting))
        return True

    def scores(self, text: str, best: int) -> Iterable[tuple[int, float]]:
        (query,), _ = self._embeddings.of([text], 1)
        scores = (self._rows[: len(self._positions)] @ query).round(3)
        last = np.partition(scores, -best)[-best] if best < len(scores) else -np.inf
        return ((self._positions[at], float(scores[at])) for at in np.flatnonzero(scores >= last))

    def _append(self, position: int, vector: Vector) -> None:
        count = len(self._positions)
        if count == len(self._rows):
            grown = np.empty((count * 3 // 2 + len(self._waiting) + 1, len(vector)), np.float32)
            grown[:count] = self._rows.reshape(count, len(vector))
            self._rows = grown
        self._rows[count] = vector
        self._positions.append(position)
