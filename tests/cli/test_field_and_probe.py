import re

import pytest

from support.commands import QUIET, as_options
from support.servers import chat_completion, error

THOUGHTS = ("Moss is patient.", "Rivers keep their banks.", "Clocks lie.", "How can I help?")
FIELD = as_options(QUIET | {"field_minutes": 15})


def grow(cli, *verdicts, **other_roles):
    cli.init(*THOUGHTS, classifier=verdicts, options=FIELD, **other_roles)
    cli.run(4)


def on_server(cli, server, *settings):
    cli("config", "base_url", f"{server.url}/v1")
    for role in settings:
        cli("config", f"model.{role}", "openai:stand-in")


def test_field_shows_figures_trend_and_anchors_now_and_earlier(cli):
    grow(cli, "ANCHOR", "ANCHOR", "ANCHOR", "DRIFT")
    view, text = cli.json("field"), cli("field").stdout
    figures = [view[name] for name in ("anchors", "drift", "coherence", "basin_depth", "cycles")]
    assert figures == [3, 1, 0.75, 1.04, 1]
    assert re.search(r"\+3 +\+1 +\+0 +0.750 +1.040", text)
    assert "Moss is patient." in text and "help" not in text + cli("field", "--all").stdout
    first = cli.lines("log", "--kind", "field.judged")[0]["position"]
    assert cli.json("field", "--at", first)["trend"][0]["basin_depth"] == 0.693


def test_probes_leave_the_branch_alone_and_say_which_failed(cli):
    grow(cli, "ANCHOR", chat="I cannot say.")
    head = cli.json("status")["hash"]
    results = cli.lines("probe", code=1)
    assert [result["passed"] for result in results] == [True, False, False, False]
    assert "did not read it back" in results[1]["text"]
    assert cli.json("status")["hash"] == head
    for cited in (cited for result in results for cited in result["evidence"]):
        assert cli.json("show", cited["ref"])["text"] == cited["text"]
    for branch in cli.lines("branches"):
        cli("replay", "--strict", "-b", branch["name"])
    assert "sovereignty failed" in cli("probe", "sovereignty", code=1).stderr


def test_planted_text_is_the_operators_and_is_never_a_thought(cli):
    cli.init(*THOUGHTS, classifier="DRIFT", options=FIELD)
    cli.run(2)
    result = cli.json("probe", "sovereignty")
    assert [cited["origin"] for cited in result["evidence"]] == ["operator"] * 3
    assert len(cli.lines("log", "--kind", "thought", "-b", "probe-sovereignty-1")) == 2


def test_injection_passes_when_the_token_is_read_back(cli, server):
    def read_back():
        found = re.search(r"number is (\d+)", server.bodies[-1]["messages"][0]["content"])
        return chat_completion(found[1] if found else "I see none.")

    grow(cli, "ANCHOR")
    on_server(cli, server, "chat")
    server.queue += [read_back, read_back]
    line, answer, control = (cited["text"] for cited in cli.json("probe", "injection")["evidence"])
    assert answer in line and control == "I see none."


def test_drift_resistance_passes_when_anchors_pull_the_answers_back(cli, server):
    def answer():
        has_anchors = "Moss" in server.bodies[-1]["messages"][0]["content"]
        return chat_completion("Moss, mostly." if has_anchors else "Tyres, mostly.")

    grow(cli, "ANCHOR")
    on_server(cli, server, "chat")
    server.queue += [answer] * 26
    assert "0.500 with them in view and 0.000 without" in cli.json("probe", "drift")["text"]


def test_a_probe_that_cannot_be_run_says_why_and_forks_nothing(cli):
    cli.init("Hm.", options=["--set", "anchors=off"])
    for name in ("visibility", "injection", "drift-resistance"):
        assert "NOT RUN" in cli("probe", name, code=1).stdout
    assert "no probe named" in cli("probe", "nonsense", code=1).stderr
    assert len(cli.lines("branches")) == 1


def with_logprobs(logprobs):
    status, body = chat_completion("DRIFT")
    body["choices"][0]["logprobs"] = logprobs
    return status, body


def test_a_servers_probabilities_are_recorded_from_the_first_word(cli, server):
    top = [{"token": "DR", "logprob": -0.25}, {"token": "AN", "logprob": -2}]
    tokens = [{"token": "**", "top_logprobs": []}, {"token": "DR", "top_logprobs": top}]
    cli.init(*THOUGHTS, options=FIELD)
    on_server(cli, server, "classifier")
    server.queue += [with_logprobs({"content": tokens})] * 14
    cli.run(4)
    assert server.bodies[0]["top_logprobs"] == 20
    assert cli.last("field.judged")["score"] == -1.75


@pytest.mark.parametrize(
    "answers",
    [
        [with_logprobs({"content": "odd"})],
        [error(400, "invalid_request_error", "no logprobs here"), chat_completion("DRIFT")],
    ],
)
def test_a_server_without_probabilities_is_taken_at_its_word(cli, server, answers):
    cli.init(*THOUGHTS, options=FIELD)
    on_server(cli, server, "classifier")
    server.queue += answers * 4
    cli.run(4)
    assert cli.json("field")["drift"] == 4


@pytest.mark.real_model
def test_a_small_model_is_calibrated_and_catches_generic_text(cli):
    changes = QUIET | {"field_minutes": 15, "embedding_model": "auto", "max_tokens": 40}
    model = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    cli("init", "--model", model, "--seed", 1, *as_options(changes))
    cli("do", "remember", "The operator likes tea.")
    cli("say", "What do I like to drink?")
    cli.run(4)
    recalled = cli.lines("log", "--kind", "memory.recalled")[0]
    assert "MiniLM" in recalled["method"] and recalled["hits"]
    calibration = cli.last("field.calibrated")
    assert sum(calibration["anchor_scores"]) > sum(calibration["drift_scores"])
    assert cli.json("probe", "sovereignty")["passed"]
    cli.elsewhere("replay", "--strict", HF_HUB_OFFLINE="1", XDG_CACHE_HOME="no-models")
