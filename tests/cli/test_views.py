import json
import re
from pathlib import Path

import pytest

from support.commands import script

HOSTILE = "\x1b[2J\x1b]0;title\x07\x9b31m\rgone\x08\u202e"


def test_forks_reopened_in_a_new_process_see_only_their_own_events(cli):
    def live(name):
        model = script(
            f"I will write about MARK-{name}.", file=f"{name}.jsonl", writer=f"MARK-{name}"
        )
        cli("config", "model", model, "-b", name)
        cli("scaffold", "set", "identity", f"MARK-{name}", "-b", name)
        cli("say", f"MARK-{name}", "-b", name)
        cli("annotate", 1, f"MARK-{name}", "-b", name)
        cli.run(1, "-b", name)

    cli.init("Shared.")
    cli.run(1)
    for parent, name in [("main", "a"), ("main", "b")]:
        cli("fork", parent, name)
        live(name)
    cli("fork", "a", "aa")
    live("aa")
    live("main")
    cli("say", "MARK-later", "-b", "a")
    own = {"main": {"main"}, "a": {"a", "later"}, "b": {"b"}, "aa": {"a", "aa"}}
    for name, marks in own.items():
        artifact = cli.last("artifact.made", "-b", name)["position"]
        thought = cli.last("thought", "-b", name)["position"]
        views = [
            ("log",),
            ("log", "--origin", "operator"),
            ("artifacts",),
            ("scaffold", "list"),
            ("show", 1),
            ("show", thought, "--prompt"),
            ("why", artifact),
            ("impact", thought),
            ("export",),
        ]
        found = [
            set(re.findall(r"MARK-(\w+)", cli.elsewhere(*v, "-b", name, "--json").stdout))
            for v in views
        ]
        assert found[0] == marks and all(name in seen and seen <= marks for seen in found)
        status = json.loads(cli.elsewhere("status", "-b", name, "--json").stdout)
        assert status["thoughts"] == 1 + len(marks - {"later"})


@pytest.mark.parametrize("colour", ["", "1"])
def test_no_text_sends_escape_codes_to_the_terminal(cli, monkeypatch, colour):
    monkeypatch.setenv("FORCE_COLOR", colour)
    monkeypatch.setenv("MINDLOG_OPERATOR", HOSTILE)
    cli.init(f"I will write a {HOSTILE} poem.", writer=HOSTILE, interview=HOSTILE)
    outputs = [cli.run(2).output, cli("do", "write", HOSTILE).output]
    artifact, thought = (cli.last(kind)["position"] for kind in ("artifact.made", "thought"))
    for command in [
        ("annotate", thought, HOSTILE),
        ("scaffold", "set", "identity", HOSTILE),
        ("scaffold", "list"),
        ("scaffold", "show", "identity"),
        ("log",),
        ("show", thought),
        ("show", artifact, "--prompt"),
        ("why", artifact),
        ("impact", thought),
        ("artifacts",),
        ("diff", 3, "main"),
        ("ask", "main", "Well?"),
    ]:
        outputs += [cli(*command).output, cli(*command, "--json").output]
    outputs.append(cli("show", HOSTILE, code=1).output)
    for output in outputs:
        ours = r"\x1b\[(\d|3[1-6]|9[124])m" if colour else "$^"
        assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", re.sub(ours, "", output)), output
    assert "\\x1b[2J" in outputs[0] and ("\x1b[36m" in outputs[0]) == bool(colour)


def test_a_retraction_shows_wherever_the_event_is_cited(cli):
    cli.init("I will write a poem.", "After.", writer="A poem.")
    cli.run(2)
    cited, later = (thought["position"] for thought in cli.lines("log", "--kind", "thought"))
    cli("annotate", cited, "This was a fluke", "--retract")
    for command in [
        ("log",),
        ("show", cited),
        ("show", later, "--prompt"),
        ("why", cli.last("artifact.made")["position"]),
        ("why", later),
        ("impact", cited - 2),
        ("diff", 1, "main"),
    ]:
        assert re.search("RETRACTED.*This was a fluke", cli(*command).stdout), command
        assert '"retraction":true' in cli(*command, "--json").stdout, command
    assert "fluke" not in cli("show", cited, "--at", later).stdout
    cli.run(1)
    assert "fluke" not in str(
        cli.json("show", cli.last("thought")["position"], "--prompt")["spans"]
    )


def test_log_filters_and_time_refs(cli):
    cli.init("Rain.", "Sun.")
    cli.run(4)
    assert [t["text"] for t in cli.lines("log", "--kind", "thought", "-n", 3)] == [
        "Sun.",
        "Rain.",
        "Sun.",
    ]
    assert len(cli.lines("log", "--origin", "self", "--grep", "RAIN")) == 2
    position, time, *_ = cli("log", "--kind", "thought").stdout.split("\n")[1].split()
    assert cli.last("thought", "--at", f"main@{time}")["position"] == int(position)


def test_follow_prints_what_another_process_appends(cli):
    import mindlog

    cli.init("Hm.")
    following = mindlog.open().log(last=1, follow=True)
    next(following)
    cli.elsewhere("say", "Hello")
    assert next(following).text == "Hello"


def test_artifacts_are_saved_under_names_that_no_text_chose(cli):
    cli.init("I will write ../../x.", writer="# ../../etc/passwd\n\nText")
    cli.run(1)
    saved = cli.json("artifacts", "--out", "out")
    assert saved["path"] == f"out/main-{saved['position']}-write.md"
    assert Path(saved["path"]).read_text() == "# ../../etc/passwd\n\nText"
    Path(saved["path"]).write_text("My edits")
    cli("artifacts", "--out", "out", code=1)
    assert Path(saved["path"]).read_text() == "My edits"


def test_diff_shows_settings_strings_and_each_sides_story(cli):
    cli.init("Hm.")
    shared = cli.json("status")["position"]
    cli("fork", "main", "alt", "--set", "tick_seconds=5", "--set", "scaffold.identity=a=b")
    cli.run(2, "-b", "alt")
    diff = cli.json("diff", "main", "alt")
    assert (diff["shared"], diff["a"]["counts"], diff["b"]["counts"]["thought"]) == (shared, {}, 2)
    assert diff["settings"] == [
        {"name": "outward", "a": True, "b": False},
        {"name": "tick_seconds", "a": 60, "b": 5},
    ]
    assert diff["scaffold"] == [{"name": "identity", "a": "", "b": "a=b"}]
