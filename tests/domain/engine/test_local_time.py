"""The test clock starts at 12:00 UTC on 2026-03-09."""

import pytest

import mindlog
from mindlog.cli.viewer.report import report
from mindlog.events.refs import to_datetime
from support.commands import QUIET
from support.replies import replays, seen_text

TOKYO = QUIET | {"time_zone": "asia/tokyo"}


def test_the_agent_reads_its_own_clock_and_replay_needs_no_zone(mindlog_agent, monkeypatch):
    agent = mindlog_agent(changes=QUIET | {"time_zone": "Europe/Berlin"})
    winter = agent.think("Hm.").one("thought")
    agent.wait(days=30, hours=10.5)
    summer = agent.think("So.").one("thought")
    assert "[2026-03-09 13:00]" in seen_text(agent, winter)
    assert "[2026-04-09 00:30]" in seen_text(agent, summer)
    monkeypatch.setattr("zoneinfo.ZoneInfo", None)
    assert replays(agent)


def test_it_dreams_and_wakes_by_that_clock(mindlog_agent):
    agent = mindlog_agent(changes=TOKYO | {"dream_hour": 3, "tick_seconds": 3600})
    agent.will_reply("dreamer", "A heron.")
    (dream,) = agent.think(*[f"Thought {n}." for n in range(8)]).of("dream")
    assert to_datetime(dream.event.time).hour == 18
    rest = next(entry for entry in agent.do("idle", "until 7am") if entry.kind == "idle.began")
    assert to_datetime(rest.event.until).hour == 22


def test_times_are_shown_and_read_in_the_zone(mindlog_agent, cli):
    agent = mindlog_agent(changes=TOKYO)
    agent.wait(hours=4)
    said, store = agent.say("Good night."), ("--store", agent.store.path)
    agent.wait(hours=1)
    agent.say("Later.")
    assert "2026-03-10T01:00:00" in cli("log", "--until", "2026-03-10T01:30", *store).stdout
    assert "2026-03-10T02:00:00 JST" in cli("status", *store).stdout
    assert "2026-03-10 02:00:00 JST" in report(agent)
    for time in ("2026-03-10T01:00:00", "2026-03-09T16:00Z"):
        assert agent.show(f"main@{time}").position == said.position
    assert next(agent.log(since="2026-03-10")).position == said.position
    assert list(agent.log(until="2026-03-09"))[-1].position == said.position - 1


def test_a_time_in_a_repeated_hour_can_be_pasted_back(mindlog_agent, cli):
    agent = mindlog_agent(changes={"time_zone": "Europe/Berlin"})
    for moment in ("2026-10-25 00:30", "2026-10-25 01:30"):
        agent.clock.move_to(moment)
        agent.say(moment)
    for line in cli("log", "-n", "2", "--store", agent.store.path).stdout.splitlines():
        position, time = line.split()[:2]
        assert "T02:30" in time and agent.show(f"main@{time}").position == int(position)


def test_an_unknown_zone_is_refused_with_a_likely_name(mindlog_agent):
    with pytest.raises(mindlog.MindlogError) as refusal:
        mindlog_agent().configure({"time_zone": "New York"})
    assert "America/New_York" in refusal.value.hint
