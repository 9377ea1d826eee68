import json
import os
import subprocess
from pathlib import Path

import pytest

from support.commands import QUIET, as_options, script
from support.transcripts import at, logged, result, save, text, texts, use

SYSTEM = {"role": "system", "content": "You watch birds."}
ASKED = {"role": "user", "content": "How many?"}
ANSWER = {"role": "assistant", "content": "Four."}
ASKED_OF_A_MODEL = {"model": "heron-1", "messages": [ASKED]}
CALL = {"id": "c1", "function": {"name": "count", "arguments": '{"bird":"heron"}'}}
OPENAI = [
    SYSTEM,
    ASKED,
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "4"},
    ANSWER,
]
SHAPES = {
    "a list": OPENAI,
    "a wrapper": {"messages": OPENAI},
    "a request and its response": {
        "request": {"messages": OPENAI[:-1]},
        "response": {"choices": [{"message": ANSWER}]},
    },
    "anthropic": {
        "system": [text(SYSTEM["content"])],
        "messages": [
            ASKED,
            {"role": "assistant", "content": [use("c1", "count", bird="heron")]},
            {"role": "user", "content": [result("c1", [text("4")])]},
            ANSWER,
        ],
    },
    "responses": {
        "input": [
            SYSTEM,
            ASKED,
            {"type": "function_call", "call_id": "c1", **CALL["function"]},
            {"type": "function_call_output", "call_id": "c1", "output": "4"},
            ANSWER,
        ]
    },
}


def seen(cli, *arguments):
    shown = cli.json("show", cli.last("thought", *arguments)["position"], "--prompt", *arguments)
    return [(span["origin"], span["text"]) for span in shown["spans"] if span["text"]]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_reply_saw_the_turns_before_it(cli, shape):
    Path("a.json").write_text(json.dumps(SHAPES[shape], indent=2))
    cli("import", "a.json")
    assert seen(cli) == [
        ("scaffold", "You watch birds."),
        ("unknown", "How many?"),
        ("self", '{"bird": "heron"}'),
        ("world", "4"),
    ]
    request = cli.last("model.requested")
    assert (request["keep"], len(request["parts"]), request["causes"]) == (2, 2, [])


def test_a_line_may_be_a_conversation_that_goes_on_or_starts_afresh(cli):
    other = [{"role": "user", "content": "Bye"}, ANSWER]
    cli("import", save("a.jsonl", [{"messages": each} for each in (OPENAI[:3], OPENAI, other)]))
    assert texts(cli, "--kind", "thought") == ["", "Four.", "Four."]
    assert seen(cli) == [("unknown", "Bye")]


def test_a_thought_that_is_fed_back_stays_the_agents_own(cli):
    save("a.jsonl", [ANSWER, ANSWER | {"role": "user"}, ASKED, {"role": "assistant", "text": "Hm"}])
    cli("import", "a.jsonl", "--origin", "user=self")
    assert seen(cli) == [("self", "Four."), ("self", "Four."), ("self", "How many?")]
    assert texts(cli).count("Four.") == 1
    assert cli.json("import", "a.jsonl")["added"] == 0
    assert "other origins" in cli("import", "a.jsonl", "--origin", "user=operator", code=1).stderr
    cli("import", "a.jsonl", "--origin", "user=operator", "-b", "second")
    assert texts(cli, "--origin", "operator", "-b", "second") == ["Four.", "How many?"]


def test_a_grown_chat_extends_its_branch_and_another_chat_does_not(cli):
    cli("import", save("a.jsonl", OPENAI[:3]))
    assert cli.json("import", save("a.jsonl", OPENAI))["branch"] == "main"
    assert len(logged(cli, "--kind", "action")) == 2
    assert cli.json("import", save("42.jsonl", [SYSTEM, ASKED, ANSWER]))["branch"] == "imported-42"
    assert "another history" in cli("import", "42.jsonl", "-b", "main", code=1).stderr


def test_the_documented_minimal_format_gives_why_and_blame(cli):
    manual = (Path(__file__).parents[3] / "docs/importing.md").read_text()
    Path("loop.jsonl").write_text(manual.partition("```jsonl\n")[2].partition("```")[0])
    assert cli.json("import", "loop.jsonl")["gaps"] == []
    assert cli.json("why", cli.last("memory")["position"])["chain"][-1]["origin"] == "operator"
    (line,) = cli.lines("blame")
    assert (line["origin"], line["first_seen"]["origin"]) == ("self", "scaffold")


def test_templates_are_added_once_for_each_version(cli):
    Path("prompts/night").mkdir(parents=True)
    Path("prompts/night/dream.j2").write_text("Dream of {{ day }}\n")
    Path("prompts/logo.png").write_bytes(b"\x89PNG")
    assert "logo.png" in cli("import", save("a.jsonl", [ANSWER]), "--scaffold", "prompts").stderr
    assert cli.json("import", "a.jsonl", "--scaffold", "prompts")["added"] == 0
    Path("prompts/night/dream.j2").write_text("Sleep")
    cli("import", "--scaffold", "prompts")
    assert texts(cli, "--kind", "scaffold") == ["Dream of {{ day }}", "Sleep"]


def commit(second, name, content):
    for old in Path().glob("*.md"):
        old.unlink()
    Path(name).write_text(content)
    settings = {"GIT_AUTHOR_DATE": at(second), "GIT_CONFIG_GLOBAL": os.devnull}
    git = ["git", "-c", "user.name=Loop", "-c", "user.email=loop@example.org"]
    for arguments in (["init"], ["add", "--", "*.md"], ["commit", "-m", "Revise"]):
        subprocess.run(git + arguments, check=True, capture_output=True, env=os.environ | settings)


def test_an_identity_files_revisions_fall_among_the_rows(cli):
    commit(0, "old.md", "# Me\nI count.\nI rest.\n")
    commit(5, "my soul.md", "# Me\nI count.\nI rest.\n")
    commit(20, "my soul.md", "# Me\n\nI wade.\nI count.\n")
    save("a.jsonl", [ANSWER | {"time": at(10)}, ANSWER | {"time": at(30)}])
    cli("import", "a.jsonl", "--self-history", "my soul.md")
    told = texts(cli, "--kind", "self", "--kind", "thought")
    assert told == ["# Me", "I count.", "I rest.", "Four.", "I wade.", "", "Four."]
    commit(40, "my soul.md", "# Me\nI wade.\nI count herons.\n")
    cli("import", "--self-history", "my soul.md")
    lines = [(line["text"], line["origin"]) for line in cli.lines("blame")]
    assert lines == [(line, "unknown") for line in ("# Me", "I wade.", "I count herons.")]
    assert "no commit" in cli("import", "--self-history", "a.jsonl", code=1).stderr


def test_an_imported_history_can_be_forked_and_continued(cli):
    cli("import", save("a.jsonl", OPENAI), "--origin", "user=operator")
    cli("fork", "main", "next", *as_options(QUIET | {"model": script("I go on.")}))
    cli.run(1, "-b", "next")
    assert {("operator", "How many?"), ("self", "Four.")} < set(seen(cli, "-b", "next"))
    assert cli.json("replay", "--strict", "-b", "next")["divergence"] is None
    cli("verify")


def status_row(cli, label, *arguments):
    rows = cli("status", *arguments).stdout.splitlines()
    return next(row for row in rows if row.startswith(label)).removeprefix(label).strip()


@pytest.mark.parametrize(
    ("rows", "model"),
    [
        ([ASKED, ANSWER | {"model": "heron-1"}, ASKED, ANSWER | {"model": "heron-2"}], "heron-2"),
        ([SHAPES["a request and its response"] | {"request": ASKED_OF_A_MODEL}], "heron-1"),
        (OPENAI, None),
        ([SYSTEM, ASKED], None),
    ],
)
def test_status_names_the_model_that_the_history_ran_on(cli, rows, model):
    cli("import", save("a.jsonl", rows))
    assert status_row(cli, "Model") == f"{model or 'not recorded'}, in the imported history"
    assert status_row(cli, "Next run").startswith("on local:")
    assert " of " not in status_row(cli, "Context")
    assert cli.json("status")["imported"] == {"model": model}


def test_status_names_the_setting_once_an_imported_history_has_gone_on(cli):
    cli("import", save("a.jsonl", OPENAI))
    changes = as_options(QUIET | {"model": script("I go on.")})
    cli("fork", "main", "next", *changes)
    cli("fork", "main", "blank", "--blank", *changes)
    assert cli.json("status", "-b", "next")["imported"] == {"model": None}
    cli.run(1, "-b", "next")
    for branch in ("next", "blank"):
        assert status_row(cli, "Model", "-b", branch).startswith("script:")
        assert cli.json("status", "-b", branch)["imported"] is None
