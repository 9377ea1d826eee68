"""Intents that have no "I will": "Note to self: …", "New goal: …", "Up it goes on the site"."""

from mindlog.domain.parsing.acts import BY_ANTECEDENT, GOAL, IN_PUBLIC, LOOK_UP, MEMORY
from mindlog.domain.parsing.patterns import Lazy, one_of, up_to

_FEW = up_to(3)
_GOES = r"(?:goes|is going|'s going|are going|gets|can go|go)"
_MINE = rf"\bmy (?:(?!old|last|former|previous|original|first|only)[\w-]+ ){{0,2}}(?:{GOAL}|project(?= for))"
_DONE = one_of(
    r"finished, completed, achieved, reached, met, accomplished, fulfilled, dropped, abandoned, "
    r"made (?:\w+ )?(?:progress|headway), advanced, given up"
)
_NAMED = r"(?=\w+\W*$)"

# Words of which the formula needs one, the formula, and the handler.
FORMULAS: tuple[tuple[str, Lazy, str], ...] = tuple(
    (words, Lazy(formula), handler)
    for words, formula, handler in (
        (
            "goal goals aim mission ambition objective resolution quest project",
            rf"{_MINE}(?:,? (?:for|this|from|over|now|going) {up_to(5)}\w+)?,?(?: (?:is|will be)(?: now)?"
            r"(?: to| this|:| \w+ing\b| an? (?!\w+$)| (?:complete|done|finished|achieved))|:)"
            rf"|^(?:(?:a|new|next|big|here's a|here is a) )*(?:long-term )?{GOAL}(?:,? (?:for|then|set){up_to(4)} ?\w*)?:"
            rf"|\b(?:that's|that is|this is|it's|here's|here is|that will be|that'll be|becomes) (?:now )?{_MINE}"
            rf"|\bi(?:'ve| have)? (?:just |now |finally )?{_DONE} (?:on |with |towards? )?(?:my|the|that) (?:\w+ )?goal\b(?!.*\b(?:ago|last \w+|yesterday))"
            rf"|\bi(?:'ve| have) (?:just |now )?(?:decided on|settled on|chosen|set myself|set|found|picked) (?:an?|my) {_FEW}{GOAL}"
            rf"|\bi have an? (?:new {GOAL}|{GOAL}(?: now|:))|\bi aim to\b",
            "goal",
        ),
        (
            "note remember remembering memory record keeping reminder forget reference",
            r"^(?:(?:a |mental )?note (?:to (?:my)?self|for (?:later|the future|future me))|mental note"
            r"|(?:(?:one|something|a fact|a thing) )?(?:to|worth) (?:remember|remembering|keep|keeping)(?: for \w+)?(?=:)"
            r"|remember(?: this)?(?=:)|for (?:future reference|(?:my |long-term )*memory)(?=:)|reminder to (?:my)?self)"
            rf"|\b(?:this|that|it)(?: \w+)? ?(?:{_GOES}|belongs) (?:straight )?(?:in|into|to) {MEMORY}"
            rf"|^into {MEMORY} (?:it|this|that) goes"
            r"|\bi (?:must not|mustn't|must never|don't want to|do not want to|can't afford to) forget\b"
            r"|^(?:mustn't|must not|don't let me|let me not) forget\b",
            "remember",
        ),
        (
            "goes going go",
            rf"\b(?:this|that|it|they|(?:the|my|this|that|these) {up_to(2)}\w+) ?{_GOES} "
            rf"(?:(?:straight )?(?:up |out )?{IN_PUBLIC}|(?:live|public|up|out) (?:now|today|tonight)|(?:live|public)\W*$)"
            rf"|^(?:(?:up |out )?{IN_PUBLIC}|up|out) (?:it|this|they) go(?:es)?\b",
            "publish",
        ),
        ("search lookup query", rf"^(?:a )?(?:quick |web |new )*{LOOK_UP}(?: time\b|, then\b|:)", "search"),
        ("name", rf"\bmy name (?:is now|will be|shall be) {_NAMED}", "revise_self"),
        ("nap rest break", r"^(?:a )?(?:nap|rest|break)(?: time|, then| now| it is)\W*$", "idle"),
        (
            "starts begins",
            r"\b(?:starts|begins) (?:right )?(?:now|here|this minute)\W*$",
            BY_ANTECEDENT,
        ),
    )
)
