"""Answering the domain's queries. The indexes are caches; the answers are logged."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from mindlog.adapters.models.hub import gguf_for, gguf_path
from mindlog.adapters.ranking.needs import WORDS, likely_ranked, method_of
from mindlog.adapters.ranking.words import WordIndex
from mindlog.domain.mind import Mind
from mindlog.domain.ports import Query
from mindlog.events import Hit, MemoryRecalled, MindlogError, Ranking, RankingMade
from mindlog.projections.history import BrokenReferenceError, History, text_in
from mindlog.projections.holdings import Among, Holdings

if TYPE_CHECKING:
    from mindlog.adapters.ranking.meaning import Embeddings

_MOST_EMBEDDED_UNDER_LOCK = 16
# For the whole process: each turn of a chat has a ranker of its own, and would try and tell anew.
_unusable: set[Path] = set()


class Index(Protocol):
    """A score from `related` up marks two texts as having to do with each other."""

    @property
    def related(self) -> float: ...

    def add(self, positions: Iterable[int]) -> None: ...

    def catch_up(self, most_new: float, on_progress: Callable[[int], None]) -> bool:
        """Embed at most so many of the added texts, and say whether all can now be scored."""

    def scores(self, text: str, best: int) -> Iterable[tuple[int, float]]:
        """Those of at least the best so many."""


class Ranker:
    """For one lineage as it grows. `mind` may be ahead of `history` by what is staged."""

    def __init__(self, history: History, cache: Path, report: Callable[[str], None]) -> None:
        self._history, self._vectors, self._report = history, cache.parent / "vectors", report
        self._embeddings: dict[str, Embeddings] = {}
        self.forget()

    def prepare(self, mind: Mind, *, thinks: bool) -> None:
        """Do what is slow now, before the store is locked for an append."""
        if method_of(mind) != WORDS and (among := likely_ranked(mind, thinks=thinks)):
            self._warm_up(mind, sorted(among))

    def answer(self, mind: Mind, query: Query) -> Ranking:
        """The store is locked meanwhile, so this ranks by words rather than do slow work."""
        text = text_in(mind.history, query.spans)
        method, hits = self._search(mind, text, query.among, query.limit, query.only_related)
        kind = MemoryRecalled if query.purpose == "recall" else RankingMade
        return kind(
            origin="runtime",
            actor="ranker",
            causes=(query.cause,),
            purpose=query.purpose,
            query=query.spans,
            method=method,
            hits=tuple(hits),
        )

    def search(
        self, mind: Mind, text: str, among: Iterable[Among], limit: int, only_related: bool
    ) -> tuple[str, list[Hit]]:
        """The method and the hits, best first. It may fetch the model and embed a backlog."""
        names, members = list(among), self._caught_up(mind).members
        if any(members[name] for name in names):
            self._warm_up(mind, names)
        return self._search(mind, text, names, limit, only_related)

    def forget(self) -> None:
        """After staged events were dropped, their positions will be those of others."""
        self._holdings: Holdings | None = None
        self._read_to = 0
        self._added: dict[Among, list[int]] = defaultdict(list)
        self._indexes: dict[tuple[str, Among], Index] = {}
        self._indexed: Counter[tuple[str, Among]] = Counter()

    def _warm_up(self, mind: Mind, among: Sequence[Among]) -> None:
        def tell(left: int) -> None:
            self._report(f"Embedding texts for recall by meaning: {left:,} to go.")

        method = method_of(mind)
        if method != WORDS and gguf_path(method) not in _unusable:
            with self._or_words(method):
                gguf_for(method, self._report, embeds=True)
                for name in among:
                    self._index(mind, method, name).catch_up(inf, tell)

    def _search(
        self, mind: Mind, text: str, among: Sequence[Among], limit: int, only_related: bool
    ) -> tuple[str, list[Hit]]:
        def ranked(method: str) -> tuple[str, list[Hit]]:
            scored = (
                pair
                for name in among
                for pair in self._scored(mind, method, name, text, limit, only_related)
            )
            return method, [Hit(at, score) for score, at in heapq.nlargest(limit, scored)]

        method = method_of(mind)
        with self._or_words(method):
            if self._is_ready(mind, method, among):
                return ranked(method)
        return ranked(WORDS)

    def _is_ready(self, mind: Mind, method: str, among: Sequence[Among]) -> bool:
        if method == WORDS or (file := gguf_path(method)) in _unusable or not file.is_file():
            return False
        indexes = (self._index(mind, method, name) for name in among)
        return all(index.catch_up(_MOST_EMBEDDED_UNDER_LOCK, lambda _: None) for index in indexes)

    def _scored(
        self, mind: Mind, method: str, name: Among, text: str, limit: int, only_related: bool
    ) -> Iterator[tuple[float, int]]:
        index, members = self._index(mind, method, name), self._caught_up(mind).members[name]
        floor, gone = index.related if only_related else -inf, len(self._added[name]) - len(members)
        for at, score in index.scores(text, limit + gone) if members else ():
            if score >= floor and at in members:
                yield round(score, 3), at

    @contextmanager
    def _or_words(self, method: str) -> Iterator[None]:
        try:
            yield
        except BrokenReferenceError:
            raise
        except MindlogError as error:
            _unusable.add(gguf_path(method))
            self._report(f"Ranking by words, for want of {method}: {error}")

    def _index(self, mind: Mind, method: str, name: Among) -> Index:
        key, newly_held = (method, name), self._caught_up(mind).take_added(name)
        if key not in self._indexes:
            self._indexes[key] = self._new_index(mind, method)
        self._added[name] += newly_held
        self._indexes[key].add(self._added[name][self._indexed[key] :])
        self._indexed[key] = len(self._added[name])
        return self._indexes[key]

    def _new_index(self, mind: Mind, method: str) -> Index:
        if method == WORDS:
            return WordIndex(mind.text)
        from mindlog.adapters.ranking.meaning import Embeddings, MeaningIndex

        if method not in self._embeddings:
            self._embeddings[method] = Embeddings(method, gguf_path(method), self._vectors)
        return MeaningIndex(mind.text, self._embeddings[method])

    def _caught_up(self, mind: Mind) -> Holdings:
        if self._holdings is None:
            self._holdings = Holdings(self._history, mind.state.experience)
            self._read_to = self._history.head
        for position in range(self._read_to + 1, mind.state.position + 1):
            self._holdings.take(mind.history.event(position))
        self._read_to = mind.state.position
        return self._holdings
