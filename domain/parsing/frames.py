"""The ways of committing: each frame ends where its verb, or the thing wanted, begins."""

from mindlog.domain.parsing.patterns import Lazy, one_of

ADVERBS = (
    "(?:"
    + one_of(
        r"now, just, really, also, finally, then, first, actually, simply, quickly, definitely, "
        r"certainly, officially, hereby, formally, instead, gladly, happily, quietly, carefully, "
        r"briefly, immediately, deliberately, properly, next, even, absolutely, at last, at least, "
        r"do(?= want| need), gently, promptly, therefore, still(?= want| need| going), truly, "
        r"right now, consciously, already, very much, after that, afterwards?, straight away"
    )
    + ",? )*+"
)
# Verbs that only lead to another: "I'll go and look", "I'll begin by searching".
LEAD_IN = Lazy(
    rf"{ADVERBS}(?:(?:go ahead and|go and|go(?= (?:look|find|search|check|write|paint|read|ask|tell|see))"
    r"|try (?:to|and)|trying to|attempt to|(?:sit|sitting|settle|settling) down (?:to|and)|proceed to"
    r"|(?:take|taking) (?:a (?:moment|minute)|some time|the time) to|have to|need to|be sure to"
    r"|(?:start|begin|starting|beginning|continue) (?:by|to)|(?:set|setting) (?:out to|about)"
    r"|(?:start|begin|starting|beginning|continue|try|get|be|get on with|get to|get back to|go|finish"
    r"|have a go at|try my hand at|spend (?:the|this|some|an?) (?:next )?(?:hour|time|evening|morning|"
    r"afternoon|night|while))(?= \w{2,}ing\b(?<!thing))"
    rf"|(?:use|using) (?:the|this|my) \w+ to) {ADVERBS})*+"
)

_I_AM = rf"(?:i'm|i am) {ADVERBS}"
_FIRM = (
    rf"i(?:'ll| will| shall| must|'d better| had better|'d rather| would rather)|let me|let's|let us"
    rf"|i {ADVERBS}(?:want|need|intend|plan|choose|mean|have|wish|opt|decide) to"
    r"|i(?:'ve| have) (?:got|decided|chosen|made up my mind) to|i decided to|i wanna"
    rf"|i(?:'d| would) {ADVERBS}(?:like|love|prefer) to"
    rf"|{_I_AM}(?:(?:going|about|off|ready|choosing|planning|determined|itching|deciding) to|gonna)"
    r"|my (?:next (?:step|move|task)|plan(?: now)?) is to"
)
_OPENING = r"(?:^|(?<=[,:] )|(?<=^and )|(?<=^now )|(?<=^then )|(?<=, and ))"
COMMITMENT = Lazy(
    rf"\b(?:(?P<firm>{_FIRM})"
    rf"|(?P<weak>i {ADVERBS}(?:should|ought to|could|can|might)|{_I_AM}tempted to)"
    rf"|(?P<wish>i {ADVERBS}(?:feel like|fancy)|{_I_AM}in the mood (?:for|to))"
    rf"|(?P<ongoing>{_I_AM}(?=\w\w+ing\b))"
    rf"|(?P<performed>i {ADVERBS}(?=(?:commit|resolve|vow|pledge|dedicate|choose|name|set|adopt)\b))"
    rf"|{_OPENING}{ADVERBS}(?:(?P<time>(?:(?:it's|it is|now's the|now is the) )?(?:high |about )?time"
    r" (?:for me to|to|for|i)|going to|gonna|off to|about to|need to|must|better(?= \w+ (?:it|that|the|her|him))"
    r")|(?P<bare>(?=\w\w+ing\b(?<!thing))))"
    r") ?(?<![\w'])"
)
# A bare -ing phrase is an announcement ("Posting it now") unless it is the subject of a verb.
PREDICATE = Lazy(
    r"\b(?:is|was|are|were|has|had|would|could|can|will|might|may|should|must|does|did|\w+n't"
    r"|cannot|feels|felt|seems|takes|took|makes|made|gave|gives|wore|left|taught|kept|brought|went"
    r"|got|means|meant|used to|helps|beats|never|always|rarely|sounds|comes|came|became|cost)\b"
    r"|(?<!\bthe)(?<!\ba)(?<!\bmy)(?<!\bsome)(?<!\bof)(?<!\bfor) \w{2,}(?:[^s' ]s|ed)"
    r" (?:me|a|an|the|my|more|nothing|little|it|us|you|people)\b"
)
NOW = Lazy(
    r"\b(?:now|right away|straight away|at once|immediately|this (?:very )?(?:minute|instant|second)"
    r"|as we speak|here goes|here and now)\b"
)
# "…, so I will": takes up what was only considered.
ASSENT = Lazy(
    r"(?:(?:^|, |\band )(?:(?:so|and|yes|then|okay|ok|right|fine|in fact),? )*(?:i think )?"
    r"(?:i will|i shall|i'm going to|that's (?:just |exactly )?what i(?:'ll| will| am|'m) \w+(?: to do)?"
    r"|here (?:goes|i go|it comes)|(?:i'm )?on it|let's go|off i go)(?:,? (?:right )?now)?\W*$)"
)
