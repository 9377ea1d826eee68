"""The outbound gate, and what waits for the operator."""

from mindlog.events.base import Decision, Position


class GateJudged(Decision, frozen=True, kw_only=True, tag="gate.judged"):
    """`verdict` is approve, refuse or hold."""

    verdict: str
    text: str = ""


class ReviewOpened(Decision, frozen=True, kw_only=True, tag="review.opened"):
    """`text` is why `subject` waits. With `holds`, an action waits with it."""

    subject: Position
    holds: bool = False
    text: str
