"""The prompt sections that show the agent's current state. They go last, since they change."""

from collections.abc import Container, Iterable

from mindlog.domain.actions.handlers.focus import SKILL_PREFIX
from mindlog.domain.calls.model_spec import LOCAL, backend_of
from mindlog.domain.engine.context import DecisionContext
from mindlog.domain.engine.pacing import is_consolidation_overdue
from mindlog.domain.faculties.field import cycle
from mindlog.domain.faculties.memory.recall import unheard_message
from mindlog.domain.prompts.builder import PromptBuilder, Spans, part
from mindlog.domain.prompts.growing_context import lately_shown, thinkers_thread
from mindlog.domain.prompts.identity_sections import chronicle, self_document
from mindlog.events import AttentionChanged, Part, Ranking
from mindlog.projections.log.history import expect

_PASSING = ("recalled", "chronicle")
_TURNS_IN_MIND = 12


def current_state(draft: PromptBuilder, time: int) -> Spans:
    return draft.ordered("state_sections", **_sections(draft, time))


def holds_state(mind: DecisionContext) -> bool:
    """Whether the state is held in the context, so that the model need not read it every turn."""
    chosen = mind.state.configuration.settings.get("hold_state")
    return chosen == "on" or (chosen == "auto" and backend_of(mind.model("thinker")) is LOCAL)


def held_and_passing(draft: PromptBuilder, time: int) -> tuple[Part | None, Spans]:
    """Return the state as a part to hold in the context, and the sections for this turn only."""
    if not holds_state(draft.mind):
        return None, current_state(draft, time)
    sections = _sections(draft, time)
    lasting = draft.ordered("state_sections", **sections | dict.fromkeys(_PASSING, ()))
    passing = {name: spans if name in _PASSING else () for name, spans in sections.items()}
    held = part("user", [*draft.verbatim("separator"), *lasting]) if lasting else None
    return held, draft.ordered("state_sections", **passing)


def _sections(draft: PromptBuilder, time: int) -> dict[str, Spans]:
    mind, monologue = draft.mind, draft.mind.state.monologue
    is_overdue = is_consolidation_overdue(mind, time)
    document = self_document(draft)
    ranking = monologue.rankings.get("recall", 0)
    known = _needless_hits(mind, ranking, document) if holds_state(mind) else ()
    return {
        "self_document": document,
        "anchors": cycle.anchors_in_view(draft),
        "goals": open_goals(draft),
        "focus": _attention(draft),
        "recalled": recalled(draft, ranking, but=known),
        "chronicle": chronicle(draft, leaving_out="self", after=monologue.last_thought),
        "overdue": draft.fill("standing.unconsolidated") if is_overdue else [],
    }


def _needless_hits(mind: DecisionContext, ranking: int, document: Spans) -> set[int]:
    """Return what a held context need not recall: its self-document, and what it has just seen.

    Shown the same memory turn after turn, a small model stays on its subject. The operator may be
    asking for one, so a turn with a message gets them all.
    """
    is_held = "self_document" in str(mind.setting("state_sections"))
    needless = {span.position for span in document if is_held}
    if (hits := _hits(mind, ranking)) and not unheard_message(mind):
        shown = lately_shown(mind, thinkers_thread(mind), _TURNS_IN_MIND)
        for hit in hits:
            sources = getattr(mind.history.event(hit), "sources", ())
            if hit in shown or (sources and shown.issuperset(sources)):
                needless.add(hit)
    return needless


def _hits(mind: DecisionContext, ranking: int) -> list[int]:
    return [hit.position for hit in expect(mind.history, ranking, Ranking).hits] if ranking else []


def recalled(draft: PromptBuilder, ranking: int, but: Container[int] = ()) -> Spans:
    found = (hit for hit in _hits(draft.mind, ranking) if hit not in but)
    return draft.listed("standing.recalled", bullets(draft, found))


def bullets(draft: PromptBuilder, positions: Iterable[int]) -> list[Spans]:
    return [draft.fill("bullet", text=draft.quoted(at, 0.02, 600)) for at in positions]


def open_goals(draft: PromptBuilder) -> Spans:
    goals = list(draft.mind.state.agenda.goals)[-draft.mind.count("goals_in_view") :]
    return draft.listed("standing.agenda", bullets(draft, goals))


def _attention(draft: PromptBuilder) -> Spans:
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
