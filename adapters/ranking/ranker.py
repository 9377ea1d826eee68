"""Answering the domain's queries. The indexes are caches; the answers are logged."""

import heapq
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol

from mindlog.adapters.ranking.words import WordIndex
from mindlog.domain.mind import Mind
from mindlog.domain.ports import Query
from mindlog.events import Hit, MemoryRecalled, Ranking, RankingMade
from mindlog.projections.history import History, text_in
from mindlog.projections.holdings import Among, Holdings


class Index(Protocol):
    """A score from `related` up marks two texts as having to do with each other."""

    @property
    def method(self) -> str: ...

    @property
    def related(self) -> float: ...

    def add(self, positions: Iterable[int]) -> None: ...

    def scores(self, text: str) -> Iterable[tuple[int, float]]: ...


class Ranker:
    """For one lineage as it grows. `mind` may be ahead of `history` by what is staged."""

    def __init__(self, history: History, cache: Path, report: Callable[[str], None]) -> None:
        self._history, self._cache, self._report = history, cache, report
        self._holdings: Holdings | None = None
        self._read_to = 0
        self._indexes: dict[Among, Index] = {}

    def prepare(self, mind: Mind, *, thinks: bool) -> None:
        """Do what is slow now, before the store is locked for an append."""

    def answer(self, mind: Mind, query: Query) -> Ranking:
        text = text_in(mind.history, query.spans)
        method, hits = self.search(mind, text, query.among, query.limit, query.only_related)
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
        holdings, method = self._caught_up(mind), ""
        scored: list[tuple[float, int]] = []
        for name in among:
            members, index = holdings.members[name], self._index(mind, name)
            index.add(holdings.take_added(name))
            floor, method = index.related if only_related else -1.0, index.method
            if members:
                scored += (
                    (round(score, 3), at)
                    for at, score in index.scores(text)
                    if score >= floor and at in members
                )
        return method, [Hit(at, score) for score, at in heapq.nlargest(limit, scored)]

    def forget(self) -> None:
        """After staged events were dropped, their positions will be those of others."""
        self._holdings, self._indexes = None, {}

    def _index(self, mind: Mind, name: Among) -> Index:
        if name not in self._indexes:
            self._indexes[name] = WordIndex(mind.text)
        return self._indexes[name]

    def _caught_up(self, mind: Mind) -> Holdings:
        if self._holdings is None:
            self._holdings = Holdings(self._history, mind.state.experience)
            self._read_to = self._history.head
        for position in range(self._read_to + 1, mind.state.position + 1):
            self._holdings.take(mind.history.event(position))
        self._read_to = mind.state.position
        return self._holdings
