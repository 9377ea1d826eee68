"""The queries that recall memories, and the tests for a duplicate memory."""

from mindlog.domain.engine.context import DecisionContext
from mindlog.domain.ports import RELATED, Query
from mindlog.events import ActionDispatched, IntentFound, OperatorSaid, Ranking, Span
from mindlog.projections.text.comparison import compare
from mindlog.projections.text.words import jaccard, negation_and_numbers, stems

_NEAREST = 3
_TOPIC_SHIFT = 0.1
_SAME_WORDS = 0.7
_SAME_MEANING = 0.88


def recall_cue(mind: DecisionContext) -> tuple[Span, ...]:
    """Return the text to recall by: the last thought, and the operator's last unheard message."""
    positions = filter(None, (mind.state.monologue.last_thought, unheard_message(mind)))
    return tuple(span for position in positions for span in mind.spans(position))


def unheard_message(mind: DecisionContext) -> int:
    """Return the position of the operator's last message that the thinker has yet to hear, or 0."""
    newest_first = reversed(mind.state.monologue.unheard)
    return next((at for at in newest_first if isinstance(mind.history.event(at), OperatorSaid)), 0)


def tick_query(mind: DecisionContext, tick: int) -> Query | None:
    return query_by(mind, tick, recall_cue(mind)) if mind.state.memory.written else None


def query_by(mind: DecisionContext, cause: int, spans: tuple[Span, ...]) -> Query | None:
    if not (mind.state.memory.written and mind.setting("recall") and spans):
        return None
    return Query("recall", cause, ("memories",), spans, mind.count("recall_limit"), RELATED)


def action_recall_query(
    mind: DecisionContext, dispatched: ActionDispatched, cause: int
) -> Query | None:
    """Return a recall query for an action whose thought changed topic, once for each thought."""
    monologue = mind.state.monologue
    if not (mind.state.memory.written and mind.setting("recall") and monologue.previous_thought):
        return None
    intent = mind.history.event(dispatched.cause)
    if not isinstance(intent, IntentFound) or intent.cause != monologue.last_thought:
        return None
    if mind.state.memory.last_recall > intent.cause or dispatched.handler == "remember":
        return None
    if jaccard(mind.text(intent.cause), mind.text(monologue.previous_thought)) >= _TOPIC_SHIFT:
        return None
    return query_by(mind, cause, tuple(mind.spans(intent.cause)))


def nearest_memory_query(mind: DecisionContext, cause: int, text: Span) -> Query | None:
    if not mind.state.memory.written:
        return None
    return Query("duplicates", cause, ("memories",), (text,), _NEAREST, RELATED)


def restatement_of(mind: DecisionContext, text: str, nearest: Ranking | None) -> int:
    """Return the earliest hit that the text echoes, and adds no word to, or 0."""
    for position in _earliest_first(nearest):
        other = mind.text(position)
        theirs = iter(stems(other))
        is_within = all(word in theirs for word in stems(text))
        is_echo = stems(other) == stems(text) or compare(text, other).evidence == "echoed"
        if is_within and is_echo and negation_and_numbers(other) == negation_and_numbers(text):
            return position
    return 0


def duplicate_among(mind: DecisionContext, text: str, nearest: Ranking | None) -> int:
    """Return the earliest hit that seems to say the same, or 0. A key word may still differ."""
    by_meaning = nearest is not None and nearest.method != "words"
    scores = {hit.position: hit.score for hit in nearest.hits} if nearest else {}
    for position in _earliest_first(nearest):
        other = mind.text(position)
        is_close = by_meaning and scores[position] >= _SAME_MEANING
        if (is_close or jaccard(other, text) >= _SAME_WORDS) and negation_and_numbers(
            other
        ) == negation_and_numbers(text):
            return position
    return 0


def _earliest_first(nearest: Ranking | None) -> list[int]:
    return sorted(hit.position for hit in nearest.hits) if nearest else []
