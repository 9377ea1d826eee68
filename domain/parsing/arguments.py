"""What a handler needs from its quote, or from the operator's bare text ("drop counterpoint")."""

import re
from typing import Literal

from mindlog.domain.parsing import frames
from mindlog.domain.parsing.durations import wake_after
from mindlog.domain.parsing.intents import MAX_SENTENCE_CHARACTERS
from mindlog.domain.parsing.patterns import Lazy, one_of, up_to
from mindlog.domain.parsing.verbs.minding import GOAL, SELF_DOCUMENT, SKILL
from mindlog.domain.parsing.voice import plain
from mindlog.domain.sentences import sentence_ranges

__all__ = ["focus_change", "goal_change", "self_edit", "subject", "wake_after"]

GoalChange = Literal["set", "advance", "complete", "drop"]
FocusChange = Literal["set", "update", "get", "clear"]

_MAX_QUOTE_CHARACTERS = 4 * MAX_SENTENCE_CHARACTERS
_THE_GOAL = rf"(?:my|the|that|this) {up_to(3)}{GOAL}"
_GOAL_IS = rf"{GOAL}.{{0,200}}? (?:is|as|has been) (?:now |finally )?"
_SETS_A_GOAL = rf"{GOAL}(?: \w+){{0,4}}? (?:is|will be) to\b|\b(?:an?|new) {up_to(2)}{GOAL}"
_GOAL_CHANGES: tuple[tuple[GoalChange, Lazy], ...] = (
    (
        "drop",
        Lazy(
            r"^\W*(?:drop|dropped|abandon|cancel|give up(?: on)?:)(?![\w-])"
            r"|\b(?:drop|abandon|scrap|retir|remov|cancel|g[ia]v\w* up(?: on)?|let\w* go of)\w* "
            rf"{_THE_GOAL}|\blet\w* {_THE_GOAL}.{{0,200}}? go\b|{_GOAL_IS}(?:dropped|abandoned)"
        ),
    ),
    (
        "complete",
        Lazy(
            r"^\W*(?:(?:done|completed|finished|achieved)\b|(?:complete|finish)(?::| goal\b))"
            r"|\b(?:finish(?:ed)?|complet\w+|achieved|reached|met|accomplished|fulfilled|clos\w+"
            rf"|(?:cross|tick)\w* off|done with) {_THE_GOAL}|\b(?:cross|tick)\w* {_THE_GOAL}"
            rf"|{_GOAL_IS}(?:done|completed?|finished|achieved)\b"
        ),
    ),
    (
        "advance",
        Lazy(
            r"^\W*(?:advanced?|progress)(?::| on\b)|^\W*advance\b"
            rf"|\b(?:progress|headway|a step) (?:on|with|towards?) |\b(?:advanc|updat)\w+ {_THE_GOAL}"
        ),
    ),
    ("set", Lazy(_SETS_A_GOAL)),
)
_MY_FOCUS = r"(?:my|the|this) (?:\w+ )?(?:focus|attention)"
_FOCUS_CHANGES: tuple[tuple[FocusChange, Lazy], ...] = (
    (
        "update",
        Lazy(rf"^\W*update\b|\b(?:updat|narrow|widen|refin|broaden|adjust|add\w* .{{0,200}}to)\w* {_MY_FOCUS}"),
    ),
    ("set", Lazy(rf"(?<!stop )\b(?:focus|concentrate) on \w|{_MY_FOCUS} (?:on|to) \w|{SKILL}")),
    (
        "clear",
        Lazy(
            r"^\W*(?:clear|none|off|reset|stop)(?: focus)?\W*$|\bstop\w* focus"
            rf"|\b(?:clear|releas|drop|reset|let\w* go of)\w* {_MY_FOCUS}"
        ),
    ),
    (
        "get",
        Lazy(
            r"^\W*(?:get|show|check|status)?\W*$"
            rf"|\b(?:check\w*|what(?: is)?) {_MY_FOCUS}|\bwhat (?:i'm|i am) focus"
        ),
    ),
)


def goal_change(quote: str) -> GoalChange:
    """The change that is named first, so that a goal's own words do not decide."""
    words = _lower(quote)
    found = [(match.start(), change) for change, pattern in _GOAL_CHANGES if (match := pattern.re.search(words))]
    return min(found, key=lambda change: change[0])[1] if found else "set"


def focus_change(quote: str) -> FocusChange:
    words = _lower(quote)
    return next((change for change, pattern in _FOCUS_CHANGES if pattern.re.search(words)), "set")


_ABOUT = (
    r"(?:(?:some |more |the latest |a bit of )?(?:information|info|sources|papers|articles|facts|"
    r"details|more|everything|reading|research) (?:about|on|regarding|into) |about )?"
)
_ASKING = Lazy(
    r"(?:(?:search|look|hunt|check)(?:ing)?(?: (?:online|the web|the internet|the library))?"
    r"(?: (?:for|up|into))?|find(?:ing)?(?: out)?|read(?:ing)? up(?: on)?|googl(?:e|ing)"
    r"|research(?:ing)?(?: into)?|investigat(?:e|ing)|verify|confirm|re-?read(?:ing)?"
    r"|read(?:ing)?|(?:dig|delv|div|hunt|track|pull)\w* (?:deeper |deep )?(?:into|up|down)"
    r"|(?:do|run)\w* (?:an?|some) (?:\w+ ){0,2}(?:search|research|reading|digging) (?:for|on|about|into)"
    r"|(?:re)?focus(?:s?ing)?(?: my \w+)? on|concentrat\w+ on|see what .{0,40}? about"
    rf"|\w+ {_MY_FOCUS} (?:on|to)|\w+ {SKILL} (?:on|to)|remember(?: that)?"
    rf"|(?:writ|paint|draw|compos|build|mak)\w+ (?:\S+ ){{0,4}}?(?:about|of|on)):? {_ABOUT}",
    re.IGNORECASE,
)
_LOOK_UP = Lazy(r"look(?:ing)? (.{1,80}?) up\b", re.IGNORECASE)
_LABELLED = Lazy(r"(?:a )?(?:quick |web )*search(?::| for) ", re.IGNORECASE)
_AFTERTHOUGHT = Lazy(
    r",? (?:and then|then|so (?:that )?i|before i|and (?:write|paint|compose|tell|save|store|make))\b"
    r"|[;—]|, (?:and|but|because)\b"
    r"|(?:,? (?:right now|now|online|today|tonight|first|instead|next))*[.!?…]*$",
    re.IGNORECASE,
)
_EMPTY = Lazy(
    one_of(r"it, that, this, them, up, out, now, online, myself, one, some, sources, more, properly")
    + r"| |\W",
    re.IGNORECASE,
)


def subject(quote: str) -> tuple[int, int]:
    """The range that holds what the quote is about: all of it, where that is unsure."""
    text = plain(quote)
    if len(text) > _MAX_QUOTE_CHARACTERS:
        return _trimmed(text, 0, len(text))
    sentences = list(sentence_ranges(text))
    for start, end in reversed(sentences):
        if named := _named_subject(text, start, end):
            return named
    if len(sentences) > 1 and _verb_starts(text, *sentences[-1]):
        questions = [(start, end) for start, end in sentences[:-1] if text[end - 1] == "?"]
        return questions[-1] if questions else (sentences[0][0], sentences[-2][1])
    return _trimmed(text, 0, len(text))


def _named_subject(text: str, start: int, end: int) -> tuple[int, int] | None:
    if label := _LABELLED.re.match(text, start, end):
        return _topic(text, label.end(), end)
    for verb in _verb_starts(text, start, end):
        if (wrapped := _LOOK_UP.re.match(text, verb, end)) and not wrapped[1].startswith("up "):
            topic = _topic(text, *wrapped.span(1))
        else:
            asking = _ASKING.re.match(text, verb, end)
            topic = _topic(text, asking.end(), end) if asking else None
        if topic:
            return topic
    return None


def _verb_starts(text: str, start: int, end: int) -> list[int]:
    """Where the verb of each commitment stands. A bare text such as "reading habits" has none."""
    lower = text[start:end].lower()
    commitments = [*frames.STATED.re.finditer(lower)] or [
        frame
        for frame in frames.ELLIPTICAL.re.finditer(lower)
        if frame.lastgroup != "bare" or lower.endswith((".", "!"))
    ]
    lead_ins = (frames.LEAD_IN.re.match(lower, frame.end()) for frame in commitments)
    return [start + lead_in.end() for lead_in in lead_ins if lead_in]


def _topic(text: str, start: int, end: int) -> tuple[int, int] | None:
    afterthought = _AFTERTHOUGHT.re.search(text, start, end)
    assert afterthought
    has_words = _EMPTY.re.sub("", text[start : afterthought.start()])
    return _trimmed(text, start, afterthought.start()) if has_words else None


_LINE = r"(?:(?:the|a|that|this|my) (?:\w+ )?(?:line|sentence|part|bit|note|claim|entry|words)s?)"
_WHICH = r"(?:(?:about|on|that says|which says|saying|that|where i say)(?: that)?[:,]? )?"
_REMOVING = r"(?:remov|delet|drop|strik|cut|eras|tak|cross)\w*(?: out| off)?"
_EDITS: tuple[tuple[Literal["add", "remove"], Lazy], ...] = tuple(
    (edit, Lazy(pattern, re.IGNORECASE | re.DOTALL))
    for edit, pattern in (
        ("remove", rf"\b{_REMOVING} from {SELF_DOCUMENT}[:,]? (?:{_LINE}:? )?{_WHICH}(.+)"),
        ("remove", rf"\b{_REMOVING} (?:{_LINE}:? )?{_WHICH}(.{{1,500}}?) (?:out of|from|off) {SELF_DOCUMENT}"),
        ("remove", rf"{SELF_DOCUMENT},? (?:to|by|and) {_REMOVING} (?:{_LINE}:? )?{_WHICH}(.+)"),
        ("remove", rf"^\s*(?:remove|delete|drop):? (?:{_LINE}:? )?{_WHICH}(.+)"),
        (
            "add",
            rf"{SELF_DOCUMENT}(?::|,? (?:to (?:say|note|add|record|include|reflect)|saying|with)(?: that|:)?| that) +(.+)",
        ),
        ("add", rf"\b(?:add|put|writ|record|not|includ)\w* (?:{_LINE}:? )?(?:that |saying )?(.{{1,500}}?) (?:to|in|into) {SELF_DOCUMENT}"),
        ("add", r"^\s*add:? (?:that )?(.+)"),
    )
)


def self_edit(quote: str) -> tuple[Literal["add", "remove"], int, int]:
    """The line to add, or the words that identify the line to remove."""
    text = plain(quote)
    for edit, pattern in _EDITS:
        if match := pattern.re.search(text, 0, _MAX_QUOTE_CHARACTERS):
            start, end = match.span(1)
            if not _EMPTY.re.sub("", match[1]):
                start, end = _sentence_before(text, start)
            elif end == _MAX_QUOTE_CHARACTERS:
                end = len(text)
            if edit == "remove":
                end = start + len(text[start:end].rstrip(". \n"))
            return edit, *_trimmed(text, start, end)
    return "add", *_trimmed(text, 0, len(text))


def _sentence_before(text: str, position: int) -> tuple[int, int]:
    earlier = [(start, end) for start, end in sentence_ranges(text) if end <= position]
    return earlier[-1] if earlier else (0, len(text))


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the space, or the quotation marks, around it."""
    words = text[start:end]
    start += len(words) - len(words.lstrip())
    words = words.strip()
    inner = words.removesuffix(".")
    if len(inner) > 2 and inner[0] + inner[-1] in ('""', "“”", "''") and inner[0] not in inner[1:-1]:
        return start + 1, start + len(inner) - 1
    return start, start + len(words)


def _lower(quote: str) -> str:
    return " ".join(plain(quote[:_MAX_QUOTE_CHARACTERS]).lower().split())
