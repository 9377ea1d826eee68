"""The attractor field: the agent judges its own thoughts, and its anchors stay in view."""

import re

from mindlog.domain.faculty import Faculty, Round, items_of
from mindlog.domain.job import Job, stop_for
from mindlog.domain.mind import Mind
from mindlog.domain.persona import self_document
from mindlog.domain.ports import RELATED, Query
from mindlog.domain.prompts import Draft, Spans, part
from mindlog.domain.recall import duplicate_among, in_mind
from mindlog.events import Event, FieldJudged, Part, Ranking, Reply, Span
from mindlog.events.refs import SECOND
from mindlog.projections.field import ANCHORS_IN_VIEW

FIRST_AFTER = 4
OBSERVE_EVERY = 4
_MOST_IN_A_CYCLE = 30


def ranks_anchors(mind: Mind) -> bool:
    return mind.state.attractor.anchors > ANCHORS_IN_VIEW and mind.setting("anchors") == "relevance"


def anchors_query(mind: Mind, cause: int, spans: tuple[Span, ...] = ()) -> Query | None:
    if not ranks_anchors(mind):
        return None
    spans = spans or in_mind(mind)
    return Query("anchors", cause, ("anchors",), spans, ANCHORS_IN_VIEW) if spans else None


def anchors_in_view(draft: Draft) -> Spans:
    mind, field = draft.mind, draft.mind.state.attractor
    if not field.anchors or mind.setting("anchors") == "off":
        return []
    relevant = field.relevant_anchors if mind.setting("anchors") == "relevance" else []
    chosen = list(dict.fromkeys([*relevant, *reversed(field.recent_anchors)]))[:ANCHORS_IN_VIEW]
    lines = (draft.fill("bullet", text=draft.quoted(at, 0.008, 600)) for at in sorted(chosen))
    return draft.listed("field.anchors", lines)


def _is_due(mind: Mind, time: int) -> bool:
    field, gap = mind.state.attractor, mind.number("field_minutes") * 60 * SECOND
    if not gap or not field.unharvested:
        return False
    if field.cycles:
        return time - field.last_cycle_time >= gap
    return len(field.unharvested) >= FIRST_AFTER


def _plan(mind: Mind) -> Round:
    harvest = mind.state.attractor.unharvested[:_MOST_IN_A_CYCLE]
    return Round([at for at in harvest if mind.text(at).strip()], harvest[-1] if harvest else 0)


def _cycle(job: Job) -> Event | None:
    for subject in items_of(job):
        _judge(job, subject)
    is_due = job.mind.state.attractor.cycles % OBSERVE_EVERY == 0
    observed = job.call("observer", lambda draft: _observation(draft) if is_due else None)
    return observed if isinstance(observed, Reply) and observed.text.strip() else None


def _judge(job: Job, subject: int) -> None:
    mind, spans = job.mind, tuple(job.mind.spans(subject))
    job.last = job.opener
    nearest = job.rank(
        lambda at: Query("duplicates", at, ("judged", "memories"), spans, 3, RELATED)
    )
    if original := _repeats(mind, subject, nearest):
        job.step(FieldJudged, lambda: _judged(job, subject, "SKIP", f"it repeats {original}"))
        return
    end = job.call("classifier", lambda draft: _question(draft, subject))
    if not isinstance(end, Reply):
        raise stop_for(end)
    named = set(re.findall(r"\b(?:ANCHOR|DRIFT|SKIP)\b", end.text.upper()))
    job.step(FieldJudged, lambda: _judged(job, subject, named.pop() if len(named) == 1 else "SKIP"))


def _repeats(mind: Mind, subject: int, nearest: Ranking | None) -> int:
    """A memory that was made of this very thought is no reason to pass the thought over."""
    original = duplicate_among(mind, mind.text(subject), nearest)
    return original if original < subject else 0


def _judged(job: Job, subject: int, verdict: str, reason: str = "") -> FieldJudged:
    envelope = job.envelope("runtime" if reason else "self")
    return FieldJudged(**envelope, subject=subject, verdict=verdict, text=reason)


def _question(draft: Draft, subject: int) -> list[Part]:
    task = draft.fill("field.question", thought=draft.quoted(subject, 0.2, 4000))
    return [draft.system(self_document(draft), draft.fill("field.system")), part("user", task)]


def _observation(draft: Draft) -> list[Part]:
    field = draft.mind.state.attractor
    task = draft.fill(
        "field.observe",
        anchors=draft.number(field.anchors),
        drift=draft.number(field.drift),
        coherence=draft.number(field.coherence),
    )
    system = draft.system(draft.fill("field.observer"), self_document(draft))
    return [system, part("user", draft.joined(anchors_in_view(draft), task))]


FACULTY = Faculty(_cycle, _is_due, _plan)
