"""A model server that gives nothing but bad replies, for an hour on a simulated clock."""

import json
import threading
from collections import Counter
from itertools import cycle, pairwise

import pytest

import mindlog
from mindlog.events.refs import DAY
from support.commands import QUIET
from support.replies import replays
from support.servers import chat_completion, error, message
from support.simulation import START, Clock, size

OUTAGE_SECONDS = 3600 * size("HOURS", 1)
HALF = "Half a thou"


def bad_replies(reply, release):
    whole = json.dumps(reply(f"{HALF}ght.")[1])
    cut = whole[: whole.index(HALF) + len(HALF)]
    as_json = {"content-type": "application/json"}
    return cycle(
        [
            lambda: error(429, "rate_limit_error", "Slow down.", {"retry-after": "30"}),
            lambda: error(529, "overloaded_error", "Overloaded."),
            lambda: (200, cut, as_json | {"content-length": str(len(whole))}),
            lambda: (200, f"<html>{HALF}</html>"),
            lambda: (502, "<html>Bad gateway</html>"),
            lambda: (200, cut, as_json),
            lambda: release.wait(60) and reply(HALF),
        ]
    )


@pytest.mark.parametrize(
    ("model", "budget"),
    [("claude-test", 2_000_000), ("claude-test", 6000), ("openai:test", 2_000_000)],
)
def test_it_backs_off_stays_in_budget_and_records_no_half_thought(
    server, monkeypatch, model, budget
):
    clock, release, times = Clock(monkeypatch, shortest_sleep=5), threading.Event(), []
    reply = message if model == "claude-test" else chat_completion
    bad = bad_replies(reply, release)
    changes = QUIET | {"daily_budget": budget, "timeout_seconds": 0.5, "base_url": server.url}
    agent = mindlog.init("store", model=model, changes=changes)

    def answer():
        server.queue.append(answer)
        times.append(clock.seconds - START)
        return next(bad)() if times[-1] < OUTAGE_SECONDS else reply("A whole thought.")

    def after_sleep():
        if clock.seconds > START + OUTAGE_SECONDS:
            agent.configure({"timeout_seconds": 60})
            clock.after_sleep = lambda: clock.wait(300)

    def stop_at_a_thought(entry):
        if entry.kind == "thought":
            raise KeyboardInterrupt

    server.queue.append(answer)
    clock.after_sleep = after_sleep
    assert agent.run(on_event=stop_at_a_thought).reason == "interrupted"
    release.set()
    during = [time for time in times if time < OUTAGE_SECONDS]
    failures = Counter(entry.event.reason for entry in agent.log(kinds=["model.failed"]))
    spent = agent.store.ledger("main").day(START * 10**6 // DAY).tokens
    print(f"{len(during)} calls, {spent} tokens, {dict(failures)}; a thought at {times[-1]:.0f} s")
    gaps = [later - earlier for earlier, later in pairwise(during)]
    assert 3 <= len(during) <= 30 * OUTAGE_SECONDS / 3600 and min(gaps) >= 1 and gaps[0] >= 30
    assert [entry.text for entry in agent.log(kinds=["thought"])] == ["A whole thought."]
    assert spent <= budget and bool(list(agent.log(kinds=["budget.exhausted"]))) == (budget == 6000)
    assert not list(agent.log(containing=HALF, origins=["self"])) and replays(agent)
