"""Mail to the operator's inbox, and between the agents of one store."""

from mindlog.events.base import Decision, Input, Span

OPERATOR = "@operator"


class MailSent(Decision, frozen=True, kw_only=True, tag="mail.sent"):
    """`to` is a root branch, or `@operator`."""

    to: str
    text: Span | str


class MailReceived(Input, frozen=True, kw_only=True, tag="mail.received"):
    """Its actor is the sender, and its link leads to the sender's `mail.sent`."""

    text: str


class PeerMet(Input, frozen=True, kw_only=True, tag="peer.met"):
    name: str
