"""An instant model for every role.

A `script:` file cannot quote its prompt, and repeats itself. With this one, memories have
real sources, diagnostics pass their check, and `blame` has wording to follow.
"""

import json
import re
from random import Random

from benchmarks import prose
from mindlog.domain.ports import Completion

_OWN_ENTRY = re.compile(r"^\[(\d+)\] The agent: ([^.?\n]+[.?])", re.MULTILINE)
_NUMBERED = re.compile(r"^\[(\d+)\] ([^#.?\n]+)", re.MULTILINE)
_SELF_DOCUMENT = re.compile(r"The self-document so far:\n((?:.+\n)+)")
_SELF_LINES = 12


class StandIn:
    window = 0
    chat_template = ""
    instant = True

    def __init__(self, think=prose.thought):
        self._think = think

    def complete(self, prompt):
        prompt.read()  # the runner does this for every real model, so it is part of a tick
        role, turn = prompt.request.role, prompt.request.turn
        if role == "thinker":
            return Completion(self._think(turn))
        return Completion(_REPLIES.get(role, _prose)(Random(f"{role} {turn}"), prompt))

    def close(self):
        pass


def _task(prompt):
    return next(each.text for each in reversed(prompt.passages) if each.speaker == "user")


def _prose(chance, prompt):
    return prose.paragraph(chance, 600 if prompt.request.role == "writer" else 200)


def _verdict(chance, _):
    return chance.choices(("ANCHOR", "DRIFT", "SKIP"), (5, 3, 2))[0]


def _selection(chance, prompt):
    task = _task(prompt)
    entries = _OWN_ENTRY.findall(task)
    items = [
        {"kind": kind, "text": text, "sources": [int(number)], "confidence": 0.8}
        for kind, (number, text) in zip(
            ("note", "lesson", "identity"),
            chance.sample(entries, min(len(entries), 3)),
            strict=False,
        )
    ]
    lines = _NUMBERED.findall("".join(_SELF_DOCUMENT.findall(task)))
    replaced = int(chance.choice(lines)[0]) if len(lines) >= _SELF_LINES else 0
    for identity in items[2:]:
        identity |= {"section": chance.randint(1, 3), "replaces": replaced}
    return json.dumps({"items": items})


def _diagnostics(chance, prompt):
    thoughts = _NUMBERED.findall(_task(prompt).rpartition("New thoughts:")[2])
    found = [
        {"position": int(at), "quote": quote, "pattern": "looping", "description": "It recurs."}
        for at, quote in thoughts
        if chance.random() < 0.03
    ]
    return json.dumps({"diagnostics": found[:2]})


_REPLIES = {"classifier": _verdict, "consolidator": _selection, "reflector": _diagnostics}
