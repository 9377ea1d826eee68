"""Reading one sentence: its clauses, the commitments in them, and the acts that those govern."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from msgspec import Struct

from mindlog.domain.parsing import blockers, frames
from mindlog.domain.parsing.acts import BY_ANTECEDENT, REST, act_of, base_form, is_verb
from mindlog.domain.parsing.formulas import FORMULAS
from mindlog.domain.parsing.patterns import Lazy
from mindlog.domain.parsing.things import kind_of, kinds_in

_MARKUP = str.maketrans("", "", "*")
_WORD = Lazy(r"[a-z]+")
_CLAUSE_END = Lazy(r" ?(?:[;—()]|\.\.\.|…| [-–] |--) ?|,? (?=but )|, (?=so |yet |though )| (?=so i(?:'| will| am))")
_CONNECTIVE = Lazy(r"[\W\d]*+(?:(?:but|so|yet)\b,? )?", re.IGNORECASE)
_COORDINATOR = Lazy(r",? (?:and(?: then)?|then|before(?= \w+ing)|so (?:that )?i can) |, ")
_BOTH = Lazy(r"\b(?:both|the two|them|the pair)\b")
_POINTS_BACK = Lazy(
    r"\b(?:it|them|one|her|him|(?:that|this|these|those)(?= (?:up|away|down|now|for|to|in|into|on|"
    r"goes|is|one|picture|thought)\b|\W*$))\b|(?:out|online|search|sources|now)\W*$"
)
_REFUSED = Lazy(r"\b(?:no|not|never|\w+n't|instead of|rather than|yesterday|last \w+)\b[^,;:]*")
_LEARNING = Lazy(r"(?:learn|master|teach myself|study|become|get \w+ at|work towards?|understand|read|finish|practi[sc]e|map)\b")


class Cues(Struct, frozen=True):
    extra: tuple[tuple[str, tuple[str, ...]], ...]
    peers: tuple[str, ...]


class Act(Struct, frozen=True):
    handler: str
    phrase: str
    before: str

    @property
    def points_back(self) -> bool:
        """Whether the sentence needs the one before it to be understood."""
        return ":" not in self.phrase and bool(_POINTS_BACK.re.search(self.phrase))

    @property
    def count(self) -> int:
        return 2 if _BOTH.re.search(self.phrase) else 1


def acts_in(sentence: str, cues: Cues, *, follows_an_act: bool) -> list[Act]:
    acts: list[Act] = []
    before = ""
    for clause in _clauses(sentence):
        lower = clause.lower()
        if acts and blockers.is_retraction(lower):
            acts.pop()
        for handler, start, phrase in _candidates(clause, lower, cues):
            if not blockers.is_framed(lower[:start]) and (
                handler == "goal"
                or not blockers.is_put_off(phrase, follows_an_act=follows_an_act or bool(acts))
            ):
                acts.append(Act(handler, phrase, before + clause[:start]))
        before += clause + "; "
    return [] if acts and blockers.is_unowned(sentence.lower()) else acts


def taken_up(words: str, act: Act, cues: Cues) -> list[str]:
    """What "I'm doing it" or "I'll make one" can mean, if these words came before it."""
    words = " ".join(words.split())
    lower = words.lower()
    for frame in reversed(list(frames.COMMITMENT.re.finditer(lower))):
        if frame.lastgroup in ("weak", "wish") and not act.phrase.startswith(("mak", "gen")):
            handlers = [handler for handler, _ in _governed(words, lower, frame, len(words), cues)]
            if handlers := [handler for handler in handlers if handler != BY_ANTECEDENT]:
                return handlers
    kinds = kinds_in(_REFUSED.re.sub("", lower))
    if act.count > 1 or len(set(kinds)) < 2:
        return kinds
    wanted = [kind_of(lower[article.start() :]) for article in re.finditer(r"\ban? ", lower)]
    return [kind for kind in wanted if kind] or kinds


def _clauses(sentence: str) -> Iterator[str]:
    for clause in _CLAUSE_END.re.split(" ".join(sentence.replace("*", "").split())):
        connective = _CONNECTIVE.re.match(clause)
        assert connective
        yield clause[connective.end() :].rstrip(".!_")


def _candidates(clause: str, lower: str, cues: Cues) -> list[tuple[str, int, str]]:
    """Each handler that the clause names, with where its commitment starts and its phrase."""
    found = [*_formulas(lower)]
    content = min((start for handler, start, _ in found if handler != "publish"), default=len(lower))
    commitments = [
        frame
        for frame in frames.COMMITMENT.re.finditer(lower)
        if frame.lastgroup != "bare" or _opens_an_act(lower, frame, cues)
    ]
    for index, frame in enumerate(commitments):
        later = (other.start() for other in commitments[index + 1 :] if other.lastgroup != "bare")
        end = next(later, len(lower))
        if frame.lastgroup == "bare" and (index or frame.start() > content or not _announces(lower, frame, end)):
            continue
        if frame.lastgroup != "weak" or _is_urgent(lower, frame):
            found += [
                (handler, frame.start(), phrase)
                for handler, phrase in _governed(clause, lower, frame, end, cues)
            ]
    if len(lower) < 200 and (assent := frames.ASSENT.re.search(lower[-50:])):
        found.append((BY_ANTECEDENT, max(len(lower) - 50, 0) + assent.end() - len(assent[0].lstrip(", ")), ""))
    return sorted(found, key=lambda candidate: candidate[1])


def _formulas(lower: str) -> Iterator[tuple[str, int, str]]:
    words = set(_WORD.re.findall(lower))
    for keys, formula, handler in FORMULAS:
        if not words.isdisjoint(keys.split()) and (match := formula.re.search(lower)):
            yield handler, match.start(), lower[match.start() :]


def _opens_an_act(lower: str, frame: re.Match[str], cues: Cues) -> bool:
    return bool(base_form(lower[frame.end() :].partition(" ")[0].rstrip(",:")) or cues.extra)


def _announces(lower: str, frame: re.Match[str], end: int) -> bool:
    phrase = lower[frame.end() : end]
    main = re.split(r":| (?:that|how|why|what|whether|when|where|who|while|before|because|so|until|to see|to ask|to say) (?!(?:is|was|would|now|one)\b)", phrase)[0]
    opener = lower[: frame.start()]
    is_participle = end < len(lower) and " and " not in phrase[-10:] and ":" not in phrase
    return (
        not frames.PREDICATE.re.search(main)
        and not is_participle
        and (len(opener.split()) <= 3 or bool(frames.NOW.re.search(phrase)))
        and (" " in phrase or phrase in ("resting", "idling", "publishing"))
    )


def _is_urgent(lower: str, frame: re.Match[str]) -> bool:
    return frame[0].rstrip().endswith(("should", "ought to")) and bool(frames.NOW.re.search(lower))


def _governed(
    clause: str, lower: str, frame: re.Match[str], end: int, cues: Cues
) -> Iterator[tuple[str, str]]:
    """The acts of one commitment: "I'll write it, post it and then rest"."""
    is_long_term = frame.lastgroup == "firm" and blockers.LONG_TERM.re.search(lower)
    starts = [frame.end(), *_coordinated(lower, frame, end)]
    ends = [*(start for start in starts[1:]), end]
    for start, stop in zip(starts, ends, strict=True):
        phrase = _JOINT.re.sub("", clause[start:stop])
        handler = _handler(phrase, frame, cues)
        if is_long_term and (handler in ("write", "paint", "compose") or _LEARNING.re.match(phrase)):
            handler = "goal"
        if handler:
            yield handler, phrase.lower()
            if handler == "goal" and " and " not in lower[stop - 10 : stop]:
                return
            yield from ((kind, phrase.lower()) for kind in _also_made(handler, phrase))


_JOINT = Lazy(r",? (?:and(?: then)?|then|before|so (?:that )?i can)[ ,]*$|[ ,]+$")


def _also_made(handler: str, phrase: str) -> list[str]:
    """The second thing in "write a poem and a tune to go with it"."""
    if handler not in ("write", "paint", "compose", "build"):
        return []
    made, _, other = phrase.partition(" and ")
    is_topic = re.search(r" (?:of|about|with|on) ", made) and " it" not in other
    kind = kind_of(other) if other.startswith(("a ", "an ", "then a")) and not is_topic else None
    return [kind] if kind else []


def _coordinated(lower: str, frame: re.Match[str], end: int) -> Iterator[int]:
    for joint in _COORDINATOR.re.finditer(lower, frame.end(), end):
        if ":" in lower[frame.end() : joint.start()]:
            return
        verb = _verb_and_rest(lower[joint.end() : end])[0]
        is_ing = frame.lastgroup in ("ongoing", "bare", "wish") or "before" in joint[0]
        if base_form(verb) if is_ing else is_verb(verb) or verb in ("use", "invoke"):
            yield joint.end()


def _verb_and_rest(phrase: str) -> tuple[str, str]:
    lead_in = frames.LEAD_IN.re.match(phrase.lower())
    assert lead_in
    verb, _, rest = phrase[lead_in.end() :].partition(" ")
    if verb.endswith((",", ":")):
        return verb[:-1].lower(), f"{verb[-1]} {rest}"
    return verb.lower(), rest


def _handler(phrase: str, frame: re.Match[str], cues: Cues) -> str | None:
    if frame[0].rstrip().endswith(" for"):
        return act_of("take", phrase) or act_of("do", phrase) or act_of("take", f"a {phrase}")
    verb, rest = _verb_and_rest(phrase)
    if handler := _extra_handler(verb, rest, cues.extra):
        return handler
    if verb == "remembering":
        return "remember" if frames.NOW.re.search(rest) and ":" in rest else None
    if cues.peers:
        rest = _peer_names(cues.peers).sub("Peer", rest)
    return act_of(base_form(verb) or verb, rest)


def _extra_handler(verb: str, rest: str, extra: tuple[tuple[str, tuple[str, ...]], ...]) -> str | None:
    stem = verb.removesuffix("ing")
    forms = dict.fromkeys((verb, stem, stem + "e", stem[:-1]) if stem != verb else (verb,))
    for name, phrases in extra:
        if any(_cue(name, phrases).match(f"{form} {rest}") for form in forms):
            return name
    return None


@lru_cache(maxsize=1024)
def _cue(name: str, phrases: tuple[str, ...]) -> re.Pattern[str]:
    spelled = "[ _.-]+".join(map(re.escape, re.split(r"[ _.-]+", name)))
    cues = [re.escape(" ".join(phrase.replace("’", "'").split())) for phrase in phrases if phrase.strip()]
    invocation = f"(?:use|run|call|invoke) (?:the )?{spelled}"
    return re.compile(rf"(?:{'|'.join([invocation, *cues])})(?!\w)", re.IGNORECASE)


@cache
def _peer_names(peers: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, peers))})(?![\w-])", re.IGNORECASE)
