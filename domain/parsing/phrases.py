"""The verb phrases that one commitment governs: "I'll write it, post it and then rest"."""

import re
from collections.abc import Iterator

from mindlog.domain.parsing import frames
from mindlog.domain.parsing.acts import act_of, base_form, is_verb
from mindlog.domain.parsing.cues import Cues
from mindlog.domain.parsing.patterns import Lazy
from mindlog.domain.parsing.things import MADE, kind_of

_JOINT = Lazy(
    r",? (?:and(?: then)?|then|before(?= \w+ing)|so (?:that )?i can|after which i'll),? |, "
)
_TOPIC = Lazy(r":| (?:how|why|whether|who) (?:to|\w+s|people|they|we) ")
_LOOSE_END = Lazy(r"(?:,? (?:and|then|so|that|after that))*[ ,]*$")
_SECOND_OBJECT = Lazy(r",? (?:and|plus|along with|and then) (?=an? |some )")
_DESCRIPTION = Lazy(r" (?:of|about|with|on) ")
_UNDERTAKING = Lazy(
    r"(?:learn|study|become|get \w+ (?:at|to)|understand|read|finish|practi[sc]e|map|be able|"
    r"translate|catalogue|document|collect|work|build|keep|complete|make|train|memori[sz]e)"
)
_PAST_FORMS = {"wrote": "write", "made": "make", "took": "take", "drew": "draw", "told": "tell"}


def governed_by(frame: re.Match[str], clause: str, cues: Cues) -> Iterator[tuple[str, str]]:
    """Each handler with its phrase, in lower case."""
    for phrase in _phrases(frame, clause, cues):
        handler = _handler(phrase, frame, cues)
        if _is_undertaking(frame, phrase, handler):
            handler = "goal"
        if handler:
            yield handler, phrase.lower()
        if handler in MADE and (second := _second_object(phrase)):
            yield second, phrase.lower()
        if handler == "goal" and " now" not in clause:
            return


def _phrases(frame: re.Match[str], clause: str, cues: Cues) -> Iterator[str]:
    lower, start = frame.string, frame.end()
    topic = _TOPIC.re.search(lower, start, len(clause))
    for joint in _JOINT.re.finditer(lower, start, len(clause)):
        if topic and joint.start() > topic.start() and "then" not in joint[0] and "can" not in joint[0]:
            continue
        verb, rest = _verb_and_rest(clause[joint.end() :])
        takes_ing = frame.lastgroup in ("ongoing", "bare", "wish") or "before" in joint[0]
        is_parallel = (base_form(verb) and takes_ing) or (
            is_verb(verb) and (not takes_ing or "then" in joint[0] or "can" in joint[0])
        )
        if (is_parallel or cues.handler_of(verb, rest)) and joint.start() > start:
            yield clause[start : joint.start()]
            start = joint.end()
    last = clause[start:]
    yield last[:-20] + _LOOSE_END.re.sub("", last[-20:])


def _verb_and_rest(phrase: str) -> tuple[str, str]:
    lead_in = frames.LEAD_IN.re.match(phrase.lower())
    assert lead_in
    verb, _, rest = phrase[lead_in.end() :].partition(" ")
    if verb.endswith((",", ":")):
        return verb[:-1].lower(), f"{verb[-1]} {rest}"
    return verb.lower(), rest


def _handler(phrase: str, frame: re.Match[str], cues: Cues) -> str | None:
    opening = frame[0].rstrip()
    if opening.endswith(" for"):
        return act_of("do", phrase) or act_of("take", phrase)
    verb, rest = _verb_and_rest(phrase)
    if verb == "remembering":
        return None
    if opening.endswith("time i"):
        verb = _present_tense(verb)
    return cues.handler_of(verb, rest) or act_of(base_form(verb) or verb, cues.with_peers_named(rest))


def _present_tense(verb: str) -> str:
    """For "It's time I wrote", which is about now."""
    return _PAST_FORMS.get(verb) or base_form(verb.removesuffix("ed") + "ing") or verb


def _is_undertaking(frame: re.Match[str], phrase: str, handler: str | None) -> bool:
    """Whether the phrase is a project for months, which makes it a goal and nothing to do now."""
    if frame.lastgroup not in ("firm", "ongoing") or not (
        handler in MADE or (not handler and _UNDERTAKING.re.match(phrase))
    ):
        return False
    words = frame.string[: frame.start()] + phrase.lower()
    return bool(frames.LONG_TERM.re.search(words))


def _second_object(phrase: str) -> str | None:
    """The second thing in "write a poem and a tune to go with it"."""
    joint = _SECOND_OBJECT.re.search(phrase)
    if not joint:
        return None
    other = phrase[joint.end() :]
    is_topic = _DESCRIPTION.re.search(phrase, 0, joint.start()) and " it" not in other
    return None if is_topic else kind_of(other)
