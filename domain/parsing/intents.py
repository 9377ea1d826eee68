"""Finding first-person intents in a thought, by rule.

A clause is an intent when the thinker commits (frames), now and in earnest (blockers), in its
own voice (voice), to an act that a handler can do (acts).
"""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from mindlog.domain.parsing.acts import BY_ANTECEDENT
from mindlog.domain.parsing.blockers import is_retraction
from mindlog.domain.parsing.clauses import Act, Cues, acts_in, taken_up
from mindlog.domain.parsing.voice import own_words
from mindlog.domain.sentences import sentence_ranges

MAX_SENTENCE_CHARACTERS = 1000
ANTECEDENT_SENTENCES = 2


class Intent(Struct, frozen=True):
    handler: str
    start: int
    end: int


@lru_cache(maxsize=8)
def parse_intents(
    text: str, extra: tuple[tuple[str, tuple[str, ...]], ...] = (), peers: tuple[str, ...] = ()
) -> tuple[Intent, ...]:
    """In order of appearance, and at most one for each handler: the first.

    `extra` holds further handlers with their cue phrases, and `peers` the names of other agents.
    """
    first: dict[str, Intent] = {}
    for intent in _intents(own_words(text, peers), Cues(extra, peers)):
        first.setdefault(intent.handler, intent)
    return tuple(first.values())


def _intents(text: str, cues: Cues) -> Iterator[Intent]:
    ranges = list(sentence_ranges(text))
    sentences = [
        text[start:end] if end - start <= MAX_SENTENCE_CHARACTERS else "" for start, end in ranges
    ]
    has_acted = False
    for index, sentence in enumerate(sentences):
        for act in acts_in(sentence, cues, follows_an_act=has_acted):
            if any(is_retraction(following.lower()) for following in sentences[index + 1 : index + 2]):
                break
            earlier = sentences[max(index - ANTECEDENT_SENTENCES, 0) : index]
            for handler, back in _resolved(act, earlier, cues):
                has_acted = True
                yield Intent(handler, ranges[index - back][0], ranges[index][1])


def _resolved(act: Act, earlier: list[str], cues: Cues) -> list[tuple[str, int]]:
    """Each handler, with how many sentences back its quote has to start."""
    if act.handler != BY_ANTECEDENT:
        return [(act.handler, min(len(earlier), 1) if act.points_back else 0)]
    found: dict[str, int] = {}
    for back, words in enumerate((act.before, *reversed(earlier))):
        for handler in taken_up(words, act, cues):
            found.setdefault(handler, back)
        if len(found) >= act.count:
            break
    return list(found.items())[: act.count]
