"""What stands in view while the agent thinks. It changes, so it goes last in a prompt."""

from collections.abc import Iterable

from mindlog.domain import field
from mindlog.domain.handlers.attention import SKILL_PREFIX
from mindlog.domain.pacing import is_overdue
from mindlog.domain.persona import chronicle, self_document
from mindlog.domain.prompts import Draft, Spans
from mindlog.events import AttentionChanged, Ranking
from mindlog.projections.history import expect

_GOALS_IN_VIEW = 5


def standing(draft: Draft, time: int) -> Spans:
    return draft.joined(
        self_document(draft),
        field.anchors_in_view(draft),
        _agenda(draft),
        _attention(draft),
        recalled(draft, draft.mind.state.monologue.rankings.get("recall", 0)),
        chronicle(draft, leaving_out="self", after=draft.mind.state.monologue.last_thought),
        draft.fill("standing.unconsolidated") if is_overdue(draft.mind, time) else [],
    )


def recalled(draft: Draft, ranking: int) -> Spans:
    hits = expect(draft.mind.history, ranking, Ranking).hits if ranking else ()
    return draft.listed("standing.recalled", bullets(draft, (hit.position for hit in hits)))


def bullets(draft: Draft, positions: Iterable[int]) -> list[Spans]:
    return [draft.fill("bullet", text=draft.quoted(at, 0.02, 600)) for at in positions]


def _agenda(draft: Draft) -> Spans:
    goals = list(draft.mind.state.agenda.goals)[-_GOALS_IN_VIEW:]
    return draft.listed("standing.agenda", bullets(draft, goals))


def _attention(draft: Draft) -> Spans:
    mind = draft.mind
    if not mind.state.agenda.attention:
        return []
    pattern = expect(mind.history, mind.state.agenda.attention, AttentionChanged)
    material = mind.state.agenda.material
    return draft.joined(
        draft.fill("standing.focus", topic=draft.quoted(pattern.position, 0.02, 600)),
        draft.verbatim(SKILL_PREFIX + pattern.skill) if pattern.skill else [],
        draft.listed("standing.material", (draft.quoted(at, 0.03, 2000) for at in material)),
        by="line_break",
    )
