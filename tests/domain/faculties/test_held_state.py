"""The state stays in place in the context until it changes, and is never there twice or stale."""

import pytest

from mindlog.domain.ports import Failure
from support.commands import QUIET
from support.replies import item, replays, seen_text, selection

TIDES, MOTHS = "I count the tides.", "I keep moths."


@pytest.fixture
def agent(mindlog_agent):
    agent = mindlog_agent(changes=QUIET | {"hold_state": "on", "intents": "off"})
    agent.add_line(TIDES)
    yield agent
    assert replays(agent)


def seen(agent, *thoughts):
    return [seen_text(agent, entry) for entry in agent.think(*thoughts).of("thought")]


def test_an_unchanged_state_is_part_of_the_prefix(agent):
    first, second, third = seen(agent, "One.", "I count the tides again.", "Three.")
    assert third.count(TIDES) == 1
    assert third.startswith(second) and second.startswith(first)


def test_the_state_is_found_again_after_a_retry(agent):
    agent.will_reply("thinker", Failure("server", "busy"))
    seen(agent, "One.", "Two.")
    assert any(entry.event.attempt for entry in agent.log(kinds=["model.requested"]))
    agent.add_line(MOTHS)
    assert seen(agent, "Three.")[0].count(TIDES) == 1


def test_an_invitation_is_for_one_turn_only(agent):
    agent.configure({"intents": "rules", "handler": "off", "handler.write": "on"})
    agent.configure({"invitation_rate": 1, "invite_after": 0})
    assert [text.count("You could write") for text in seen(agent, "One.", "Two.")] == [1, 1]


def test_a_changed_state_moves_to_the_end_and_every_thought_stays(agent):
    seen(agent, "One.", "Two.")
    agent.add_line(MOTHS)
    for text in seen(agent, "Three.", "Four."):
        assert [text.count(each) for each in ("One.", "Two.", TIDES, MOTHS)] == [1] * 4
        assert text.index("One.") < text.index("Two.") < text.index(TIDES)


@pytest.mark.parametrize(
    ("changes", "copies"),
    [
        ({"self_document": "off"}, 0),
        ({"self_document": "off", "scaffold.identity": "A new system prompt."}, 0),
        ({"scaffold.identity": "A new system prompt."}, 1),
        ({"scaffold.standing.self": "Yours:\n{items}"}, 1),
        ({"hold_state": "off"}, 1),
    ],
)
def test_no_old_copy_outlives_a_change(agent, changes, copies):
    seen(agent, "One.", "Two.")
    agent.configure(changes)
    assert [text.count(TIDES) for text in seen(agent, "Three.", "Four.")] == [copies] * 2


def test_a_question_sees_the_state_once_as_it_is_now(agent):
    seen(agent, "One.", "Two.")
    for lines in (0, 1):
        agent.will_reply("interview", "Well.")
        agent.interview("How are you?")
        text = seen_text(agent, *agent.log(kinds=["model.requested"], last=1))
        assert (text.count(TIDES), text.count(MOTHS)) == (1, lines)
        agent.add_line(MOTHS + "!" * lines)


def test_a_successor_is_shown_it_afresh(agent):
    agent.configure({"context_tokens": 1500})
    texts = seen(agent, *["A thought that takes up a good deal of room. " * 5] * 16)
    assert list(agent.log(kinds=["incarnation.began"]))
    assert {text.count(TIDES) for text in texts} == {1}


def test_held_anchors_are_ranked_every_sixteen_turns(agent):
    agent.configure({"field_minutes": 1})
    agent.will_reply("classifier", *["ANCHOR"] * 8)
    seen(
        agent,
        *(
            f"{t}, always {t}."
            for t in ["moss", "owls", "kites", "salt", "looms", "wells", "frost"]
        ),
    )
    agent.configure({"field_minutes": "off"})
    new = agent.think(*["Moss and owls."] * 17)
    ranked = [e for e in new.of("ranking.made") if e.event.purpose == "anchors"]
    assert 1 <= len(ranked) <= 3


KILN = "The kiln cracks clay pots in frost."
ON_KILNS = [f"Why does the kiln crack clay pots? That is guess {n}." for n in range(16)]


def turns_recalling(agent, *thoughts):
    return [n for n, text in enumerate(seen(agent, *thoughts)) if f"- {KILN}" in text]


def test_a_memory_is_not_recalled_turn_after_turn(agent):
    agent.add_memory(KILN)
    assert turns_recalling(agent, *ON_KILNS) == [1, 14]


def test_a_message_brings_back_a_memory_that_was_just_shown(agent):
    agent.add_memory(KILN)
    assert turns_recalling(agent, *ON_KILNS[:3]) == [1]
    agent.say("What does the kiln do to clay pots in frost?")
    assert turns_recalling(agent, *ON_KILNS[3:5]) == [0]


def test_a_memory_of_a_recent_thought_waits_until_that_thought_is_old(agent):
    seen(agent, KILN)
    agent.will_reply("consolidator", selection(item(KILN)))
    agent.consolidate()
    agent.configure({"chronicle": "off"})
    assert turns_recalling(agent, *ON_KILNS) == [13]
