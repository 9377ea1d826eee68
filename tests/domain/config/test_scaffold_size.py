import json
import re
from unittest.mock import patch

import pytest

import mindlog
from mindlog.adapters.system.scaffold_files import defaults
from mindlog.domain.config import shipped_defaults
from mindlog.domain.config.scaffold_size import size_for
from mindlog.domain.config.settings import SETTINGS
from mindlog.domain.prompts.templates import check_scaffold, placeholders
from mindlog.projections.persona import detect
from support.commands import QUIET
from support.replies import diagnosis, replays, seen_text
from support.servers import message

FULL_STRINGS = {name: s.full for name, s in defaults().items() if s.full is not None}
DICTATES = re.compile(
    r"sentences?\b|paragraph|first person|begin(ning)? (this thought )?with \"|You could"
    r"|inner monologue|reasoning|think one"
)


@pytest.fixture
def full(mindlog_agent):
    agent = mindlog_agent(changes=QUIET | {"model": "claude-test", "scaffold_size": "full"})
    agent.upgrade_scaffold()
    return agent


@pytest.mark.parametrize(
    ("size", "specs"),
    [
        ("full", "claude-haiku-4-5 openai:gpt-5-mini openai:o3 openai:google/gemini-2.5-pro"),
        ("full", "openai:llama3.3:70b openai:gpt-oss:120b openai:mixtral:8x7b"),
        ("full", "local:Qwen/Qwen3-30B-A3B-GGUF:Q4_K_M"),
        ("small", "openai:llama3.2 openai:qwen3:4b openai:gpt-3.5-turbo openai:olmo2"),
        ("small", "local:HuggingFaceTB/SmolLM3-3B local:/70b/tiny.gguf script:70b.jsonl"),
    ],
)
def test_the_size_follows_from_the_model(size, specs):
    assert {spec: size_for(spec) for spec in specs.split()} == dict.fromkeys(specs.split(), size)


def test_each_full_string_can_stand_in_for_its_small_one():
    for name, text in FULL_STRINGS.items():
        check_scaffold(name, text, defaults())
        assert not detect(text), name
        if not defaults()[name].verbatim:
            differing = set(placeholders(text)) ^ set(placeholders(defaults()[name].text))
            assert differing <= {"sentences", "spent"}, name


def test_claude_is_asked_for_entries_with_no_length_or_intent_dictated(server, tmp_path):
    changes = QUIET | {"invitation_rate": 1}
    agent = mindlog.init(tmp_path / "store", model="claude-test", changes=changes)
    assert agent.settings()["scaffold_size"] == "full"
    agent.run(8, fast=True)
    agent.interview("Well?")
    agent.relay()
    assert len(server.bodies) == 8 + 1 + 7
    assert DICTATES.findall(json.dumps(server.bodies).replace('\\"', '"')) == []
    assert replays(agent)


@pytest.mark.parametrize(
    ("changes", "window", "limit"),
    [
        ({}, 200_000, 83_333),
        ({"daily_budget": "off"}, 1_000_000, 500_000),
        ({"daily_budget": 100_000}, 200_000, 50_000),
        ({"scaffold_size": "small"}, 200_000, 50_000),
        ({"context_tokens": 9000}, 200_000, 9000),
    ],
)
def test_the_context_is_sized_to_the_model_and_the_budget(server, tmp_path, changes, window, limit):
    server.described = {"max_input_tokens": window}
    server.queue.append(message("An entry."))
    agent = mindlog.init(tmp_path / "store", model="claude-test", changes=QUIET | changes)
    agent.run(1, fast=True)
    assert agent.status().context_limit == limit


def test_a_successor_wakes_with_a_long_prompt_whole(full):
    prompt = "\n\n".join(f"Я заметил привычку номер {n}, и вот как она видна." for n in range(300))
    full.think("One.")
    full.will_reply("relay", prompt)
    full.relay()
    assert prompt in seen_text(full, full.think("Two.").one("thought"))


def test_the_self_document_has_room(full):
    lines = [f"{n} " + "long " * 100 + "line." for n in range(60)]
    for line in lines:
        full.add_line(line)
    assert "\n".join(lines) in seen_text(full, full.think("One.").one("thought"))


def test_the_reflector_names_a_pattern_in_its_own_words(full):
    name = "trusting the local representation instead of the artifact"
    first = full.think("I recall what the note said.").one("thought")
    full.configure({"reflect_every": 2})
    full.will_reply("reflector", diagnosis(first.position, "what the note said", name))
    found = full.think("Two.").one("diagnostic")
    assert found.event.pattern == name
    assert "servility" not in seen_text(full, full.show(found.event.cause))


def test_another_size_changes_no_string_until_an_upgrade(cli):
    cli("init", "--set", "scaffold.relay.ask=Ask.")
    before = cli("scaffold", "list").stdout
    assert "config scaffold_size full" in cli("config", "model", "claude-test").stderr
    assert "scaffold upgrade" in cli("config", "scaffold_size", "full").stderr
    assert cli("scaffold", "list").stdout == before
    changed = {entry.event.name: entry.text for entry in mindlog.open().upgrade_scaffold()}
    assert changed == {name: text for name, text in FULL_STRINGS.items() if name != "relay.ask"}


def test_an_agent_from_before_the_setting_keeps_its_strings_until_an_upgrade(
    server, cli, monkeypatch
):
    with monkeypatch.context() as older, patch.dict(SETTINGS):  # which restores the order too
        del SETTINGS["scaffold_size"]
        older.setattr(shipped_defaults, "sized_for", lambda mind, strings: strings)
        mindlog.init(model="claude-test", changes=QUIET)
    assert not [e for e in cli.lines("log") if e.get("name") == "scaffold_size"]
    assert cli("config", "scaffold_size").stdout == "full\n"
    cli.run(1)
    assert "config intents auto" in cli("scaffold", "upgrade").stderr
    cli.run(1)
    before, after = (body["system"][0]["text"] for body in server.bodies)
    assert before.startswith(defaults()["monologue.system"].text)
    assert after.startswith(FULL_STRINGS["monologue.system"])
