"""One run with every faculty on. MINDLOG_TEST_DAYS=30 MINDLOG_TEST_TICK=60 is a month in full.

CI takes a few days with long ticks, and judges by counts alone, never by time.
"""

import re
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import mean

import msgspec
import pytest

import mindlog
from support.simulation import START, Clock, Improviser, improvising, size

DAYS, TICK_SECONDS = size("DAYS", 4), size("TICK", 900)
FACULTIES = [
    "artifact.made",
    "diagnostic",
    "dream",
    "field.judged",
    "goal.changed",
    "incarnation.began",
    "memory.recalled",
    "memory.written",
    "self.revised",
]


class Meter:
    """Takes running totals at the end of each day, and stops the run after the last."""

    def __init__(self):
        self.kinds, self.bytes, self.days = Counter(), 0, []

    def __call__(self, entry):
        self.kinds[entry.kind] += 1
        self.bytes += len(entry.line)
        day = (entry.event.time // 10**6 - START) // 86_400
        if entry.kind == "clock.ticked" and day == len(self.days):
            totals = self.kinds["clock.ticked"], time.process_time(), self.bytes
            self.days.append((*totals, _heap_mb(), entry.position))
            if day == DAYS:
                raise KeyboardInterrupt


def _heap_mb():
    """Without the pages of the mapped log, which the system takes back when it needs them."""
    return int(re.search(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_tick_costs_no_more_as_the_days_pass(monkeypatch):
    Clock(monkeypatch)
    changes = {"embedding_model": "words", "context_tokens": 4000, "tick_seconds": TICK_SECONDS}
    agent = improvising(
        mindlog.init("store", changes=changes, seed=0), Improviser(0, intent_rate=0.2)
    )
    meter = Meter()
    assert agent.run(fast=True, on_event=meter).reason == "interrupted"
    assert all(meter.kinds[kind] for kind in FACULTIES), meter.kinds
    lineage, rows = agent.store.lineage("main"), []
    print("\nday  ticks  ms/tick  bytes/tick  heap MB  state bytes")
    for day, (before, after) in enumerate(pairwise(meter.days), 1):
        ticks, seconds, written = (after[n] - before[n] for n in range(3))
        state = len(msgspec.msgpack.encode(lineage.up_to(after[4]).state()))
        rows.append((1000 * seconds / ticks, written / ticks, after[3], state))
        print("{:3} {:6} {:8.2f} {:11.0f} {:8.1f} {:12}".format(day, ticks, *rows[-1]))
    quarter = max(DAYS // 4, 1)
    early, late = rows[quarter : 2 * quarter], rows[-quarter:]
    growth = [mean(row[n] for row in late) / mean(row[n] for row in early) for n in range(4)]
    assert max(growth[1:]) < 1.5, growth
    assert DAYS < 30 or growth[0] < 1.5, growth
