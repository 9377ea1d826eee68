"""What keeps a commitment from being one: a condition, a delay, a doubt, another's voice."""

from mindlog.domain.parsing.frames import SEASON
from mindlog.domain.parsing.patterns import Lazy, one_of, up_to

_LATER = one_of(
    r"some ?day, one (?:fine )?day, one of these \w+, eventually, tomorrow, later, sooner or later, "
    r"some ?time, (?:some other|another) (?:time|day|night|year|evening|week|life|season), "
    rf"next (?:time|week|weekend|month|year|\w+day|{SEASON}), at some (?:point|stage), "
    r"in (?:the future|due course|time|the morning|the end|a (?:\w+ )?(?:days|week|month|year)s?), "
    r"in (?:two|three|\w+ of) (?:days|weeks|months|years), down the (?:line|road|track), "
    r"in a (?:year|month|week) or \w+, when the time \w+, in (?:a|the) (?:distant|far) future, "
    rf"(?:come|in|in the) {SEASON}(?= i|[,.]?$), (?:years|months|weeks) from now, "
    r"on (?:mon|tues|wednes|thurs|fri|satur|sun)day, (?:at|this) (?:the )?weekend, "
    r"not (?:just )?(?:yet|today|tonight|now|right now), (?:get|getting) a?round to, after the (?:holidays|weekend), by and by"
)
_PAST = one_of(
    r"yesterday(?!'s), last (?:night|week|month|year|time|\w+day|spring|summer|autumn|winter)(?!'s), "
    r"ago, earlier, back then, once, this morning(?= i decided)"
)
_HABIT = one_of(
    r"always, usually, often, sometimes, constantly, forever, normally, occasionally, lately, "
    r"these days, nowadays, as a rule, now and then, all the time, most (?:days|nights|mornings), "
    r"(?:every|each) time, whenever, for a living, too much, more often, in my (?:head|dreams?)"
)
_CONDITION = one_of(
    r"if(?! (?:only|nothing else|anything)), unless, provided, assuming, as long as, in case"
)
_SUPPOSITION = one_of(
    r"(?<!i )suppose, supposing, (?<!i )imagine, imagining, pretend, pretending, hypothetically, "
    r"in theory, in (?:a|another|some other|some|a different|a parallel) (?:world|life|universe), "
    r"in (?:the|my|that|this) (?:dream|story|novel|fantasy|scenario|version), let's say, "
    r"either, were i, had i, should (?:i|the|it|she|he|they), whether, maybe, perhaps, possibly"
)
_REPORT = one_of(
    r"said, says, say, saying, told, tells, telling, asked, asks, wrote, writes, reads, replied, "
    r"replies, claims?, claimed, thinks, believes, assumes?, expects?, hopes, insists?, insisted, "
    r"suggests, suggested, announce[sd], declare[sd], decides, whisper(?:s|ed), mutter(?:s|ed), "
    r"shout(?:s|ed), promised, swore, vowed, (?:i|she|he|they|once) thought, dreamt, dreamed, "
    r"used to, according to, quote, posted, texted, commented, mentioned, apparently, supposedly, "
    r"(?:message|note|words?|line|request|reply|comment|e-?mail|text|sign|letter|answer)"
    r" (?:\w+ ){0,3}?(?:was|were|is|goes|went|ran|begins|began|from)"
)
_DOUBT = one_of(
    r"doubt, doubtful, unlikely, no way, no chance, wonder, unsure, worry, afraid, fear, hope, wish, "
    r"not, no(?= \w), never, hardly, \w+n't, cannot, nor, why, how, when, before, until, while, "
    r"whatever, once, the (?:day|moment|minute|more)(?<!for the moment), because, as though"
)
_SUBORDINATE = one_of(
    r"that(?= (?:the|a|an|i|my|she|he|it|they|we|\w+'s|\w+ (?:is|was|has|will)) ), how, why, what, "
    r"whether, where, who, which, to (?:say|ask|tell|see), and (?:say|ask|tell), while, because, "
    r"before, since"
)

_HYPOTHETICAL = Lazy(rf"\b(?:{_CONDITION}|{_SUPPOSITION})|^(?:when|once|say|picture|after \w+ \w+s)\b")
_IN_THE_PAST = Lazy(rf"\b{_PAST},? (?:that )?$")
_OPEN_FRAME = Lazy(
    rf"^(?:(?:if|suppose|supposing|imagine|unless|pretend) (?!.*\b(?:i'd|would)\b).*|.*\b(?:said|says|wrote|writes|replied|reads))$"
)
_REPORTED = Lazy(rf"\b{_REPORT}")
_DOUBTED = Lazy(rf"\b{_DOUBT}")
_NOT_NOW = Lazy(
    r"\b(?<!\babout )(?<!\bof )(?<!\bfor )(?<!\buntil )(?<!\btill )(?<!\bthe )(?<!\bthan )"
    rf"(?:{_LATER}|{_HABIT})(?!'s)"
)
_CONTENT = Lazy(rf"\b{_SUBORDINATE}|:|, and (?:when|once|if|as soon|after|tomorrow|later)")
_DEPENDS = Lazy(
    rf"\b(?<!\bout )(?<!\bup )(?<!\bsee )(?<!\bas )(?<!\bcheck )(?<!\babout )(?<!\bof )(?<!\beven )"
    rf"(?:{_CONDITION}|(?:when|once|as soon as|the day|after) (?:i|i'm|i've|it|it's|she|he|they|there|"
    r"there's|things|(?:the|my) \w+ (?:is|are|has|have|\w+s))\b|maybe|perhaps)"
)
_WHEN_DONE = Lazy(r"(?:when|once|as soon as|after) (?:\S+ ){1,4}(?:done|finished|ready|dry|dries|written)\b")
_RETRACTION = Lazy(
    r"\W*(?:(?:but|though|although|only|just|or|well|actually|no|wait|then again|except|maybe|"
    r"perhaps|probably|definitely|certainly)\b\W*)*"
    rf"(?:not(?: (?:just |quite |right )?(?:yet|today|tonight|now|this \w+|for(?: \w+){1,4}|any ?time soon|really))?"
    rf"|{_LATER}(?:,? (?:maybe|perhaps|though))?|no|never mind|scratch that|forget it|kidding"
    r"|i (?:won't|can't|cannot|shan't|will not|mustn't|never do)|(?:it|that) (?:can|must|will have to) wait"
    r"|better not|on second thoughts?,? (?:no|not|i won't))\W*$"
)
_ATTRIBUTION = Lazy(
    rf", {up_to(4)}(?<!\bi )(?:said|says|wrote|writes|replied|reads|whispered|announced|thought)"
    rf"(?: (?:the |my )?\w+)?(?:,|\W*$)|, i (?:said|thought|told|wrote|used to|kept)\b"
)
_BY_A_DATE = Lazy(r"\b(?:by|before|over|for) (?:the )?next \w+")
_ASKING = Lazy(r"(?:ask|check|find\w* out|look\w* up|remember|warn|verify|confirm)")
_QUESTION = Lazy(r"\?\W*$")


def is_blocked(handler: str, before: str, phrase: str, follows_an_act: bool) -> bool:
    """`before` is what leads up to the commitment in its clause."""
    if follows_an_act:
        before = _WHEN_DONE.re.sub("", before)
    if handler == "goal":
        return _is_framed(_BY_A_DATE.re.sub("", before)) or (
            phrase.startswith("set a goal") and _is_put_off(phrase, follows_an_act)
        )
    return _is_framed(before) or _is_put_off(phrase, follows_an_act)


def governs_what_follows(clause: str) -> bool:
    """Whether a clause frames the rest of its sentence: "She said — I will publish it"."""
    return bool(_OPEN_FRAME.re.match(clause))


def _is_framed(before: str) -> bool:
    """Whether the words that lead up to a commitment, in its clause, take away its force."""
    nearest = before.replace(" and ", ",").replace(":", ",").rpartition(",")[2]
    in_scope = before.rpartition(", and ")[2]
    return bool(
        _HYPOTHETICAL.re.search(before)
        or _NOT_NOW.re.search(in_scope)
        or _IN_THE_PAST.re.search(before)
        or _REPORTED.re.search(in_scope)
        or _DOUBTED.re.search(nearest)
    )


def _is_put_off(phrase: str, follows_an_act: bool) -> bool:
    """Whether a verb phrase is for another time or hangs on a condition.

    Only its own words count, not those of its topic: "look up if it rains tomorrow" is for now.
    """
    own = _CONTENT.re.split(phrase, maxsplit=1)[0]
    condition = _DEPENDS.re.search(own)
    asks = _ASKING.re.match(phrase)
    if condition and not asks:
        return not (follows_an_act and _WHEN_DONE.re.match(own, condition.start()))
    return bool(_NOT_NOW.re.search(own, 0, condition.start() if condition else len(own)))


def is_retraction(words: str) -> bool:
    return len(words) < 60 and bool(_RETRACTION.re.match(words))


def is_unowned(sentence: str) -> bool:
    """Whether a sentence is a question, or ends by saying whose words it was."""
    return bool(_QUESTION.re.search(sentence[-8:]) or _ATTRIBUTION.re.search(sentence))
