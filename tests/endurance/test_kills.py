"""MINDLOG_TEST_KILLS and MINDLOG_TEST_RESTARTS say how many.

A restart crashes the server, so it is only made on request, with no other test running.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import mindlog
from mindlog.events.codec import hash_of
from support.replies import replays
from support.servers import Loopback
from support.simulation import BUSY, Improviser, improvising, posted_once, size
from support.stores import RESTART, on_both


@on_both
def test_kills_lose_nothing_and_repeat_nothing(place, kind):
    store, posts = place(kind), []
    restarts = size("RESTARTS", 0) if kind == "postgres" else 0
    numbers = size("KILLS", 15), size("SEED", 0), restarts
    with Loopback(lambda _, __, body, ___: (200, posts.append(json.loads(body)) or {})) as webhook:
        changes = BUSY | {"webhook": webhook.url, "daily_budget": "off", "context_tokens": 8000}
        agent = improvising(mindlog.init(store, changes=changes), Improviser(0))
        path = os.pathsep.join([str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
        killing = subprocess.run(
            [sys.executable, "-m", "support.killing", store, *map(str, numbers)],
            env=os.environ | {"PYTHONPATH": path, "MINDLOG_TEST_POSTGRES_RESTART": RESTART},
            capture_output=True,
            text=True,
        )
        assert (killing.returncode, killing.stderr) == (0, "")
        assert agent.run(2, fast=True).thoughts == 2
    acknowledged = set(re.findall(r"(\d+) (\w{64})\.", Path("acknowledged").read_text()))
    lineage = agent.store.lineage("main")
    hashes = {(str(at), hash_of(line)) for at, line in enumerate(lineage.lines(), 1)}
    assert acknowledged and acknowledged <= hashes
    said = Counter(entry.text for entry in agent.log(kinds=["operator.said"]))
    assert set(said.values()) == {1} and agent.verify() and replays(agent)
    left_open = Counter(lineage.event(e.event.cause).kind for e in agent.log(kinds=["call"]))
    print(
        f"killed {killing.stdout.strip()}, {restarts} restarts, {lineage.head} events, "
        f"{len(acknowledged)} acknowledged, {len(said)} said, "
        f"{posted_once(agent, posts)} posts, left open {dict(left_open)}"
    )
