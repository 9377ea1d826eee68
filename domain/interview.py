"""A question is put to the agent in its own context. The answer is never parsed."""

from mindlog.domain.context import continuation, fitted, thinkers_thread
from mindlog.domain.faculty import Faculty
from mindlog.domain.job import Job
from mindlog.domain.monologue import system_part
from mindlog.domain.prompts import Draft, Spans, part
from mindlog.domain.standing import standing
from mindlog.events import ModelRequested, Reply


def in_own_context(job: Job, draft: Draft, words: Spans) -> ModelRequested:
    """A request that has the thinker's whole context, and does not add to it."""
    closing = part("user", draft.joined(standing(draft, job.opener.time), words))
    thread, cause = thinkers_thread(job.mind), job.last.position
    return fitted(draft, continuation(draft, thread, cause, system_part(draft), [], [closing]))


def _answer(job: Job) -> Reply:
    question = job.mind.spans(job.opener.cause)
    return job.reply(
        "interview",
        lambda draft: in_own_context(
            job, draft, draft.fill("interview.question", question=question)
        ),
    )


FACULTY = Faculty(_answer)
