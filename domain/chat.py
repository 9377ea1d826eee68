"""A conversation with the self-document and the anchors in the room. It is never parsed."""

from mindlog.domain import field
from mindlog.domain.context import fitted
from mindlog.domain.faculty import Faculty
from mindlog.domain.job import Job
from mindlog.domain.persona import inheritance, self_document
from mindlog.domain.prompts import Draft, part
from mindlog.events import ModelRequested, Reply


def _reply(job: Job) -> Reply:
    mind = job.mind
    words = mind.spans(job.opener.cause)
    job.rank(lambda cause: field.anchors_query(mind, cause, tuple(words)))

    def prompt(draft: Draft) -> ModelRequested:
        present = (inheritance(draft), self_document(draft), field.anchors_in_view(draft))
        parts = [draft.system(draft.fill("chat.system"), *present)]
        for said, replied in mind.state.conversation.turns:
            if mind.text(replied).strip():
                parts += [part("user", mind.spans(said)), part("assistant", mind.spans(replied))]
        return fitted(
            draft, draft.request(job.last.position, parts, volatile=[part("user", words)])
        )

    return job.reply("chat", prompt)


FACULTY = Faculty(_reply)
