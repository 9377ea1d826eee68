"""Intents that have no "I will": "Note to self: …", "New goal: …", "Up it goes on the site"."""

from collections.abc import Iterator
from functools import cache

from mindlog.domain.parsing.patterns import Lazy, one_of, up_to
from mindlog.domain.parsing.verbs.minding import GOAL, MEMORY
from mindlog.domain.parsing.verbs.reaching import IN_PUBLIC, LOOK_UP
from mindlog.domain.parsing.verbs.senses import BY_ANTECEDENT, FEW

_GOES = r"(?:goes|is going|'s going|are going|gets|can go|go)"
_MY_GOAL = rf"\bmy (?:(?!old|last|former|previous|original|first|only)[\w-]+ ){{0,2}}{GOAL}"
_MOVED = one_of(
    r"finished, completed, achieved, reached, met, accomplished, fulfilled, dropped, abandoned, "
    r"made (?:\w+ )?(?:progress|headway), advanced, given up"
)
_GOAL_WORDS = (
    "goal goals aim mission ambition objective resolution quest project target vow purpose plan "
    "intention undertaking challenge towards toward"
)
_GOALS = (
    rf"{_MY_GOAL}(?:,? (?:for|this|from|over|now|going|of) {up_to(5)}\w+)?,?(?::| (?:is|will be)"
    r"(?: now)?(?: to| this|:| \w+ing\b| an? (?!\w+$)| (?:complete|done|finished|achieved)))",
    rf"^(?:(?:a|new|next|big|here's|here is) )*(?:long-term )?{GOAL}"
    rf"(?:,? (?:for|then|set) ?{up_to(4)}\w*)?:",
    r"\b(?:that's|that is|this is|it's|here's|here is|th\w+ (?:will|is going to) be|that'll be|becomes|let this be)"
    rf" (?:now )?(?:{_MY_GOAL}|the (?:new )?{GOAL}(?::|$| now| for| from)|what i'm working towards?)",
    rf"\bi(?:'ve| have)? (?:just |now |finally )?{_MOVED} (?:on |with |towards? )?(?:my|the|that) "
    r"(?:\w+ )?goal\b(?!.*\b(?:ago|last \w+|yesterday))",
    r"\bi(?:'ve| have) (?:just |now )?(?:decided on|settled on|chosen|set myself|set|found|picked) "
    rf"(?:an?|my) {FEW}{GOAL}",
    rf"\bi(?: have|'ve got) an? (?:new {GOAL}|{GOAL}(?: now|:))|\bi aim to\b",
    rf"^(?:the|this) (?:new )?{GOAL}(?:,? (?:now|from now on|for {FEW}\w+),?) is to\b",
)
_MEMORIES = (
    r"^(?:(?:a |mental )?(?:note|reminder|memo) (?:to (?:my)?self|for (?:later|the future|future me))"
    r"|mental note|(?:(?:one|something|a fact|a thing) )?(?:to|worth) (?:remember|keep)(?:ing)?"
    r"(?: for \w+)?:|remember(?: this)?:)",
    r"\bfor (?:future reference|(?:my |long-term )*memory):|^(?:saved|stored|filed|memori[sz]ed)"
    rf"(?: away| for good| (?:to|in) {MEMORY})?$",
    rf"\b(?:this|that|it)(?: \w+)? ?(?:{_GOES}|belongs) (?:straight )?(?:in|into|to) {MEMORY}",
    rf"^(?:straight )?into {MEMORY} (?:(?:it|this|that) goes|with (?:it|this|that))",
    r"(?:\bi (?:must not|mustn't|must never|don't want to|do not want to|can't afford to)"
    r"|^(?:mustn't|must not|don't let me|let me not)) forget\b",
)
_PUBLICATIONS = (
    rf"\b(?:this|that|it|they|(?:the|my|this|that|these) {up_to(2)}\w+) ?{_GOES} (?:(?:straight )?"
    rf"(?:up |out )?{IN_PUBLIC}|(?:live|public|up|out) (?:now|today|tonight)|(?:live|public)$)",
    rf"^(?:(?:up |out )?{IN_PUBLIC}|up|out) (?:it|this|they) go(?:es)?\b",
)
# "…, so I will": takes up what was only considered.
_ASSENT = (
    r"(?:^|(?<=, )|(?<=\band ))(?:(?:yes|then|okay|ok|right|fine|in fact|i think),? )*"
    r"(?:i will|i shall|i'm going to|that's (?:just |exactly )?what i(?:'ll| will| am|'m) \w+(?: to do)?"
    r"|here (?:goes|i go|it comes)|(?:i'm )?on it|let's go|off i go)(?:,? (?:right )?now)?$"
)

# Words of which a clause needs one, the formula, and the handler.
_FORMULAS = (
    (_GOAL_WORDS, "|".join(_GOALS), "goal"),
    (
        "note memo remember remembering memory keep keeping reminder forget reference belongs "
        "saved stored filed memorised memorized",
        "|".join(_MEMORIES),
        "remember",
    ),
    ("goes going go", "|".join(_PUBLICATIONS), "publish"),
    (
        "search lookup query",
        rf"^(?:(?:first|now|next|then),? )?(?:(?:a )?(?:quick |web )+{LOOK_UP} (?:for|on) (?!.* (?:\w+ed|is|was|would|will|took|found)\b)"
        rf"|(?:a |quick |web |new )*{LOOK_UP}(?: time\b|, then\b|:)|(?:off )?to the {LOOK_UP}$)",
        "search",
    ),
    ("name", r"\bmy name (?:is now|will be|shall be) \S+$", "revise_self"),
    (
        "nap rest break lights",
        r"^(?:(?:a )?(?:nap|rest|break)(?: time|, then| now| it is)|lights out)$",
        "idle",
    ),
    ("starts begins", r"\b(?:starts|begins) (?:right )?(?:now|here|this minute)$", BY_ANTECEDENT),
    ("will shall going what here on go", _ASSENT, BY_ANTECEDENT),
)
_PUNCTUATION = str.maketrans(",:", "  ")


def formulas_in(clause: str) -> Iterator[tuple[int, str, str]]:
    """Where each formula starts in a lower-case clause, its handler, and its words."""
    words = clause.translate(_PUNCTUATION).split()
    for keys, formula, handler in _formulas():
        if not keys.isdisjoint(words) and (match := formula.re.search(clause)):
            yield match.start(), handler, "" if handler == BY_ANTECEDENT else clause[match.start() :]


@cache
def _formulas() -> list[tuple[frozenset[str], Lazy, str]]:
    return [(frozenset(keys.split()), Lazy(source), name) for keys, source, name in _FORMULAS]
