"""The ways of committing: each frame ends where its verb, or the thing wanted, begins."""

from mindlog.domain.parsing.patterns import Lazy, one_of, up_to

SEASON = r"(?:spring|summer|autumn|fall|winter)"
_ADVERBS = (
    "(?:"
    + one_of(
        r"now, just, really, also, finally, then, first, actually, simply, quickly, definitely, "
        r"certainly, officially, hereby, formally, instead, gladly, happily, quietly, carefully, "
        r"briefly, immediately, deliberately, properly, next, even, absolutely, at last, at least, "
        r"do(?= want| need), gently, promptly, therefore, still(?= want| need| going), truly, "
        r"right now, consciously, very much, after that, afterwards?, straight away, meanwhile"
    )
    + ",? )*+"
)
# Verbs that only lead to another: "I'll go and look", "I'll begin by searching".
LEAD_IN = Lazy(
    rf"{_ADVERBS}(?:(?:go ahead and|go and|go(?= (?:look|find|search|check|write|paint|read|ask|tell))"
    r"|try (?:to|and)|trying to|attempt to|(?:sit|sitting|settle|settling) down (?:to|and)"
    r"|(?:take|taking) (?:a (?:moment|minute)|some time|the time) to|have to|need to|be sure to"
    r"|(?:start|begin|starting|beginning|continue) (?:by|to)|(?:set|setting) about|proceed to"
    r"|see if i can|be brave and|take the plunge and"
    r"|(?:start|begin|starting|beginning|continue|try|get|be|get on with|get (?:back )?to|go|finish"
    r"|have a (?:go|crack) at|try my hand at|do some(?! (?:reading|digging))|spend (?:the|this|some|an?)"
    r" (?:next )?(?:hour|time|evening|morning|afternoon|night|while))(?= \w{2,}ing\b(?<!thing))"
    rf"|(?:use|using) (?:the|this|my) (?:time|quiet|hour|evening|moment) to) {_ADVERBS})*+"
)

_I_AM = rf"i(?:'m| am) {_ADVERBS}"
_FIRM = (
    r"i(?:'ll| will| shall| must|'d better| had better|'d rather| would rather)|let(?: me|'s| us)"
    rf"|i {_ADVERBS}(?:want|need|intend|plan|choose|mean|have|wish|opt|decide|decided) to"
    r"|i(?:'ve| have) (?:got|decided|chosen|resolved|made up my mind) to|i wanna"
    rf"|i(?:'d| would) {_ADVERBS}(?:like|love|prefer) to"
    rf"|{_I_AM}(?:(?:going|about|off|ready|choosing|planning|determined|itching|deciding) to"
    r"(?! (?:sleep|bed|the|my)\b)|gonna)|i(?:'m| am) going to(?= sleep)"
    r"|my (?:next (?:step|move|task)|plan(?: now)?) is to"
)
STATED = Lazy(
    rf"\b(?=i[ ']|let|my )(?:(?P<firm>{_FIRM})"
    rf"|(?P<weak>i {_ADVERBS}(?:should|ought to))"
    rf"|(?P<wish>i {_ADVERBS}(?:feel like|fancy)|{_I_AM}in the mood (?:for|to))"
    rf"|(?P<ongoing>{_I_AM}(?=\w\w+ing\b))"
    rf"|(?P<performed>i {_ADVERBS}(?=(?:commit|resolve|vow|pledge|dedicate|choose|name|adopt|promise)\b)"
    r"|i hereby )"
    r")(?: |(?<= ))"
)
ELLIPTICAL = Lazy(
    rf"(?:^|[,:] )(?:(?:and|okay|ok|i think|i guess) )?{_ADVERBS}(?:(?P<time>"
    r"(?:(?:it's|it is|now's the|now is the) )?(?:high |about )?time (?:for me to|to|for|i)"
    r"|going to(?! bed)|gonna|off to|about to|need to|must|better(?= \w+ (?:it|that|the|her|him))"
    r") |(?P<bare>(?=\w\w+ing\b(?<!thing))))"
)
MAIN_CLAUSE = Lazy(r", (?:i|she|he|it|they|one|you|we)\b(?!'ll|'m going)")
NOW = Lazy(
    r"\b(?:now(?! and then)|right away|straight away|at once|immediately|as we speak|here goes"
    r"|this (?:very )?(?:minute|instant|second))\b"
)
LONG_TERM = Lazy(
    r"\b(?:from (?:now|here|today|this day) on|henceforth|going forward|long[- ]term|long haul"
    rf"|(?:over|for|in|through|across) the (?:next|coming) {up_to(2)}(?:weeks|months?|years?)"
    rf"|(?<!about )(?<!of )this (?:year|{SEASON})|(?:months|year) ahead"
    rf"|by (?:the end of (?:the|this|next) (?:year|month)|next|{SEASON}|december|new year)"
    r"|however (?:long|many|slowly)|(?:as long as|if) it takes|(?:every|each|a) (?:day|week|month) "
    r"(?:for|until|this)|rest of (?:the year|my life))"
)
