"""The demo's history is frozen, so it also stands for what users have stored."""

from pathlib import Path

import pytest

MAIN_AT_340 = "341888dd9847ed0a50e63b07e7456b85cb49d2eeb89ae7206cd701aa15cf59c5"


@pytest.fixture
def tour(cli, monkeypatch):
    told = cli("demo").stdout
    monkeypatch.setenv("MINDLOG_STORE", "mindlog-demo")
    return told


def test_the_tour_names_its_model_and_follows_a_heading_to_its_template(tour):
    assert "SmolLM2-360M-Instruct" in tour
    steps = [line.split()[2] for line in tour.splitlines() if line.startswith("$ mindlog")]
    assert steps == ["log", "blame", "audit", "ablate", "why"]
    assert 'consolidation.sections: "Things She Cares About"' in tour
    assert "undetermined" in tour


def test_a_second_tour_uses_the_same_store(cli, tour):
    assert cli("demo").stdout == tour
    assert Path(cli.json("demo")["store"]).name == "mindlog-demo"


def test_an_agent_in_the_named_store_is_left_alone(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    cli.init("I like rain.")
    before = cli("export", "--all").stdout
    assert Path(cli.json("demo", "--store", ".mindlog")["store"]).name.startswith("mindlog-demo-")
    assert cli("export", "--all").stdout == before


def test_a_string_that_was_never_sent_is_not_tied_to_a_claim(cli, tour):
    dream = cli("audit", "scaffold", code=1).stdout.partition("dream.system")[2]
    assert "no request has seen it" in dream
    assert "claimed" not in dream


def test_the_frozen_history_verifies_against_its_head(cli, tour):
    assert cli.json("show", 340)["hash"] == MAIN_AT_340
    cli("verify", "--head", MAIN_AT_340)


@pytest.mark.parametrize("branch", ["main", "ablate-heading.changed.3"])
def test_the_frozen_history_replays_under_another_zone_and_hash_seed(cli, tour, branch):
    elsewhere = {"TZ": "Asia/Kathmandu", "PYTHONHASHSEED": "77"}
    assert "all alike" in cli.elsewhere("replay", "--strict", "-b", branch, **elsewhere).stdout


def test_the_frozen_history_goes_on(cli, mindlog_agent):
    agent = mindlog_agent("demo")
    agent.will_reply("writer", "# Rain")
    recorded = agent.think("I will write a poem about rain.")
    assert recorded.one("artifact.made").position > 340
    assert (
        "Things She Cares About"
        in cli(
            "show", recorded.of("thought")[0].position, "--prompt", "--store", agent.store.path
        ).stdout
    )
    assert "all alike" in cli("replay", "--strict", "--store", agent.store.path).stdout
