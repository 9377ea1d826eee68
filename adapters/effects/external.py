"""Handlers that come from outside mindlog: the tools of MCP servers, and plug-ins."""

from collections.abc import Callable

from mindlog.domain.mind import Mind
from mindlog.events import Event


def registrations(mind: Mind, report: Callable[[str], None]) -> list[Event]:
    """The events that bring the log up to date with the handlers that are there now."""
    return []
