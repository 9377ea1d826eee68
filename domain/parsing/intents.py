"""Finding first-person intents in a thought, by rule.

A sentence is an intent when the thinker commits, now, to an act that a handler can do.
Quoted speech, negation, the past, conditions and vague futures commit to nothing.
"""

import re
from functools import lru_cache

from msgspec import Struct

from mindlog.domain.sentences import sentence_ranges

MAX_SENTENCE_CHARACTERS = 1000

_FILLER = r"(?:(?:now|just|really|also|finally|then|first|actually|try to|go ahead and) )*"
_COMMITMENT = (
    r"\b(?:i(?: will|'ll| shall| must)|let me|let's|time to"
    rf"|i {_FILLER}(?:want|need|intend|plan|choose) to|i(?: have|'ve)? decided to"
    rf"|i(?:'d| would) (?:like|love) to|i(?:'m| am) {_FILLER}(?:going|about) to) {_FILLER}"
)
_IDIOM = r"(?! (?:\w+ ){0,3}off\b)"
_WRITE = re.compile(
    rf"{_COMMITMENT}(?:write|draft|pen|jot)\b{_IDIOM}"
    rf"|\bi(?:'m| am) {_FILLER}(?:writing|drafting)\b(?=.*\bnow\b){_IDIOM}"
)
_QUOTED = re.compile(r'"[^"]{0,2000}"|“[^”]{0,2000}”|^>.*', re.MULTILINE)
_NOT_NOW = re.compile(
    r"\b(?:some ?day|one day|eventually|tomorrow|later|next (?:week|month|year)|not (?:yet|today))"
    r"\b|\?\W*$"
)
_NOT_A_COMMITMENT = re.compile(
    r"\b(?:if|unless|whether|when|suppose|maybe|perhaps|not|never|\w+n't|doubt"
    r"|said|says|told|asked|wrote|reads|thought|operator)\b"
)


class Intent(Struct, frozen=True):
    handler: str
    start: int
    end: int


@lru_cache(maxsize=8)
def parse_intents(text: str, extra: object = (), peers: object = ()) -> tuple[Intent, ...]:
    """At most one intent for each handler: the first."""
    own_words = _QUOTED.sub(lambda quote: "_" * (len(quote[0]) - 1) + quote[0][-1], text)
    for start, end in sentence_ranges(own_words):
        sentence = own_words[start:end].lower().replace("’", "'")
        if len(sentence) > MAX_SENTENCE_CHARACTERS or _NOT_NOW.search(sentence):
            continue
        act = _WRITE.search(sentence)
        if act and not _NOT_A_COMMITMENT.search(sentence, 0, act.start()):
            return (Intent("write", start, end),)
    return ()
