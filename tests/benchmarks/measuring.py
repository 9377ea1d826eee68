"""Clocks, and the table of ratios."""

import gc
import sys
import time
from dataclasses import dataclass

_HEADER = "| # | Ratio | Target | Measured | Met | From |\n|---|---|---|---|---|---|"


@dataclass
class Row:
    """With no bound, it is there for scale. With no `ratio`, it could not be measured."""

    number: int
    name: str
    ratio: float | None
    basis: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self):
        if self.at_least:
            return f"≥ {self.at_least:,g}"
        return f"≤ {self.at_most:,g}" if self.at_most else ""

    @property
    def met(self):
        if self.ratio is None or not self.target:
            return ""
        is_met = self.ratio >= self.at_least if self.at_least else self.ratio <= self.at_most
        return "yes" if is_met else "**no**"

    def __str__(self):
        measured = "not measured" if self.ratio is None else figure(self.ratio)
        cells = (str(self.number), self.name, self.target, measured, self.met, self.basis)
        return f"| {' | '.join(cells)} |"


def print_table(rows):
    print(_HEADER, flush=True)
    for row in rows:
        print(row, flush=True)


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds):
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1000)} ms"


def tell(text):
    print(text, file=sys.stderr, flush=True)


def timed(work, *arguments):
    gc.collect()
    start = time.perf_counter()
    result = work(*arguments)
    seconds = time.perf_counter() - start
    del result  # freeing it is no part of the work
    return seconds


def best_of(repeats, trials):
    """Each trial returns its seconds. They take turns, so that noise falls on all alike."""
    rounds = [{name: trial() for name, trial in trials.items()} for _ in range(repeats)]
    return {name: min(each[name] for each in rounds) for name in trials}
