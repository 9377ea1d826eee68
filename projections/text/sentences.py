"""Splitting text into sentences. A line break always ends one."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from mindlog.events import Reply
from mindlog.projections.text.json_text import unescaped

_END = re.compile(
    # Opens with the marks themselves, which lets the engine skip from one to the next.
    r"[.!?…\u3002\uff01\uff1f\n](?:(?<![.!?…])"
    r"|(?<!\b[DMS][rst].)(?<!\bMrs.)(?<!\b[ei]\.[ge].)(?<![.!?…].)"
    r"""[.!?…]*+["'”’)*_]*+(?=\s|\Z))"""
)
_JSON_MARKUP = re.compile(
    r'(?:\\u[0-9a-fA-F]{4})+|\\["\\nrt]'
    r'|(?:[{\[]|"?[}\]]*,)\s{0,40}"[\w-]{1,40}":\s?\[?"?|",\s{0,40}"|"[}\]]+'
)
_WRAPPED = re.compile(r"(?m)^.{50,}[\w,]\n(?= *[a-z])")
_PIECE = re.compile(r"(?s).{1,600}(?:\s|\Z)|.{1,600}")
_RUNS_INTO = re.compile(r"\w(?<!\\n) *\Z")
_RUNS_ON = re.compile(r"\w,? *\w")
_INITIAL = re.compile(r"\b[A-Z]\.\Z")
_LONGEST_REACH = 300


def sentence_ranges(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence, without the space around it."""
    start = 0
    for end in (*(match.end() for match in _END.finditer(text)), len(text)):
        sentence = text[start:end]
        if sentence.strip():
            yield end - len(sentence.lstrip()), start + len(sentence.rstrip())
        start = end


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_ranges(text)]


def end_of_sentences(text: str, count: int) -> int:
    """Return where the first `count` sentences end, or 0 until another has surely begun.

    A lone word, an initial, or a stop before a small letter is not counted as an end.
    """
    ends = (
        end
        for (start, end), (following, _) in pairwise(sentence_ranges(text))
        if " " in text[start:end]
        and not _INITIAL.search(text, start, end)
        and not text[following].islower()
    )
    return next(islice(ends, count - 1, None), 0)


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Yield each sentence with its offset, as a reader would take it.

    JSON's strings are read as text, wrapped lines are joined, and an endless sentence is cut up.
    """
    if "\\" in text or '":' in text:
        text = _JSON_MARKUP.sub(_as_text, text)
    if "\n" in text:
        text = _WRAPPED.sub(lambda line: f"{line[0][:-1]} ", text)
    for start, end in sentence_ranges(text):
        for piece in _PIECE.finditer(text, start, end):
            if sentence := piece[0].replace("\0", "").strip():
                yield piece.start(), sentence


def _as_text(markup: re.Match[str]) -> str:
    """Return what JSON's markup stands for, padded with NULs so that offsets stay the same."""
    found = markup[0]
    if found.startswith("\\"):
        return unescaped(found).ljust(len(found), "\0")
    return "\n".ljust(len(found), "\0")


def sentence_at(text: str, offset: int) -> str:
    """Return the sentence around an offset, or the nearby part of a very long sentence."""
    low = max(offset - _LONGEST_REACH, 0)
    near = text[low : offset + _LONGEST_REACH]
    return next((near[start:end] for start, end in sentence_ranges(near) if low + end > offset), "")


def holds_line(text: str, line: str) -> bool:
    """Whether the text has this line whole, and not as a part of a longer sentence."""
    start = text.find(line) if line else -1
    while start >= 0:
        before, after = text[max(start - 8, 0) : start], text[start + len(line) :][:8]
        if not _RUNS_INTO.search(before) and not _RUNS_ON.match(line[-1] + after):
            return True
        start = text.find(line, start + 1)
    return False


def finished_length(reply: Reply) -> int:
    """Return the length of a reply without its last sentence, if that was cut off."""
    if not reply.is_cut:
        return len(reply.text)
    return max((match.end() for match in _END.finditer(reply.text)), default=0)
