"""The attractor field."""

from mindlog.events.base import Count, Decision


class FieldJudged(Decision, frozen=True, kw_only=True, tag="field.judged"):
    """`verdict` is ANCHOR, DRIFT or SKIP. `text` gives the reason for a SKIP without a call."""

    subject: Count = 0
    verdict: str
    score: float | None = None
    text: str = ""
