"""From an intent to its result."""

from mindlog.events.base import Count, Decision, Span


class IntentFound(Decision, frozen=True, kw_only=True, tag="intent.found"):
    """`text` stands verbatim in the causing thought, from code point `start`."""

    handler: str
    start: Count = 0
    text: str


class ActionDispatched(Decision, frozen=True, kw_only=True, tag="action.dispatched"):
    handler: str
    text: Span | str = ""


class ArtifactMade(Decision, frozen=True, kw_only=True, tag="artifact.made"):
    action: Count
    handler: str
    media_type: str
    text: Span | str


class ActionFinished(Decision, frozen=True, kw_only=True, tag="action.finished"):
    """`outcome` is ok, failed or unknown."""

    action: Count = 0
    handler: str = ""
    outcome: str
    text: str = ""
