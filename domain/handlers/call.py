"""Sends a message: to another agent that it names, or else to the operator's inbox."""

import re

from mindlog.domain import gate
from mindlog.domain.handlers.steps import Handler, brief, brief_text, thought_behind
from mindlog.domain.job import Job
from mindlog.events import Event, MailSent
from mindlog.events.mail import OPERATOR


def _call(job: Job) -> Event:
    mind, thought = job.mind, thought_behind(job)
    message = mind.spans(thought)[0] if thought else brief(job)
    mail = job.step(
        MailSent,
        lambda: MailSent(**job.envelope(job.opener.origin), to=_addressee(job), text=message),
    )
    is_posted = mail.to == OPERATOR and mind.setting("webhook") and mind.setting("outward")
    if gate.clear_if(job, bool(is_posted), mail, lambda: [message]):
        job.effect("webhook", lambda: [message], outward=True)
    return mail


def _addressee(job: Job) -> str:
    peers = job.mind.state.peers.received if job.mind.setting("federation") else {}
    words = brief_text(job).casefold()
    named = (
        (found.start(), peer)
        for peer in peers
        if (found := re.search(rf"(?<![\w-]){re.escape(peer.casefold())}(?![\w-])", words))
    )
    return min(named, default=(0, OPERATOR))[1]


HANDLER = Handler(_call, news="news.sent")
