"""What a quote asks of its handler."""

from typing import Literal


def goal_change(quote: str) -> Literal["set", "advance", "complete", "drop"]:
    return "set"


def focus_change(quote: str) -> Literal["set", "update", "get", "clear"]:
    return "set"


def wake_after(quote: str, seconds_since_midnight: int) -> int | None:
    return None


def self_edit(quote: str) -> tuple[Literal["add", "remove"], int, int]:
    return "add", 0, len(quote)
