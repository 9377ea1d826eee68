"""Reading one sentence: its clauses, the commitments in them, and the acts that those govern."""

import re
from collections.abc import Iterator

from msgspec import Struct

from mindlog.domain.parsing import blockers, frames
from mindlog.domain.parsing.acts import base_form
from mindlog.domain.parsing.announcements import is_announcement
from mindlog.domain.parsing.cues import Cues
from mindlog.domain.parsing.formulas import formulas_in
from mindlog.domain.parsing.patterns import Lazy
from mindlog.domain.parsing.phrases import governed_by

_CLAUSE_END = Lazy(
    r"[;—()…]|\.\.\.|--| (?:[-–] |(?=but |so i(?:'| will| am))|(?<=, )(?=so |yet |though |although ))"
)
_CONNECTIVE = Lazy(r"[\W\d_]*+(?:(?:but|so|yet)\b,? )?", re.IGNORECASE)


class Act(Struct, frozen=True):
    handler: str
    phrase: str
    before: str


class Setting(Struct, frozen=True):
    """What a sentence's reading depends on, apart from its words."""

    cues: Cues
    opens_thought: bool
    follows_an_act: bool


def acts_in(sentence: str, setting: Setting) -> list[Act]:
    acts: list[Act] = []
    before = ""
    for clause in _clauses(sentence):
        lower = clause.lower()
        if acts and blockers.is_retraction(lower):
            acts.pop()
        for start, handler, phrase in _candidates(clause, lower, setting):
            follows_an_act = setting.follows_an_act or bool(acts)
            if not blockers.is_blocked(handler, lower[:start], phrase, follows_an_act):
                acts.append(Act(handler, phrase, before + clause[:start]))
        if blockers.governs_what_follows(lower):
            break
        before += clause + "; "
    return [] if acts and blockers.is_unowned(sentence.lower()) else acts


def _clauses(sentence: str) -> Iterator[str]:
    for clause in _CLAUSE_END.re.split(" ".join(sentence.replace("*", "").split())):
        connective = _CONNECTIVE.re.match(clause)
        assert connective
        yield clause[connective.end() :].rstrip(".!_, ")


def _candidates(clause: str, lower: str, setting: Setting) -> list[tuple[int, str, str]]:
    """Where each commitment starts, the handler that it names, and its phrase."""
    found = list(formulas_in(lower))
    for frame, end in _commitments(lower, setting):
        is_content = frame.lastgroup == "bare" and found and frame.start()
        if not is_content:
            acts = governed_by(frame, clause[:end], setting.cues)
            found += [(frame.start(), handler, phrase) for handler, phrase in acts]
    return sorted(found, key=lambda candidate: candidate[0])


def _commitments(lower: str, setting: Setting) -> Iterator[tuple[re.Match[str], int]]:
    """Each frame that is meant, with where its reach ends."""
    stated = list(frames.STATED.re.finditer(lower))
    ends = [*(frame.start() for frame in stated), len(lower)]
    if opening := _opening(lower, ends[0], setting):
        yield opening, ends[0]
    for frame, end in zip(stated, ends[1:], strict=True):
        if frame.lastgroup != "weak" or frames.NOW.re.search(lower):
            yield frame, end


def _opening(lower: str, end: int, setting: Setting) -> re.Match[str] | None:
    """A commitment that leaves out its "I": "Time to rest", "Posting it now"."""
    for frame in frames.ELLIPTICAL.re.finditer(lower, 0, end):
        phrase = lower[frame.end() : end]
        if frame.lastgroup != "bare":
            return frame
        is_known = base_form(phrase.partition(" ")[0].rstrip(":")) or setting.cues.extra
        is_participle = frames.MAIN_CLAUSE.re.search(lower, frame.end()) and ":" not in phrase
        if is_known and not is_participle:
            opener = lower[: frame.start()]
            if is_announcement(opener, phrase, opens_thought=setting.opens_thought):
                return frame
    return None
