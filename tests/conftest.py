import os

import pytest

from support.commands import Cli
from support.servers import ModelServer
from support.stores import place  # noqa: F401 (a fixture)

_AMBIENT = ("ANTHROPIC_", "MINDLOG_", "OPENAI_", "NO_COLOR", "FORCE_COLOR")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Count a skipped test as failed.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, tmp_path):
    """No key, URL or store comes from outside, and no model is fetched unasked."""
    for name in list(os.environ):
        if name.startswith(_AMBIENT):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path / "no-anthropic-config"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "no-models"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def server(monkeypatch):
    """A loopback stand-in for Anthropic's API and for a chat-completions server."""
    with ModelServer() as running:
        monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-dummy-key")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.url)
        yield running
