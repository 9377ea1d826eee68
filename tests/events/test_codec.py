import json

import pytest

from mindlog import MindlogError
from mindlog.events import OperatorSaid, codec
from mindlog.events.refs import Ref, parse_ref


def said(text):
    return OperatorSaid(
        branch="main",
        position=1,
        time=5,
        origin="operator",
        actor="a",
        causes=(),
        prev="0",
        text=text,
    )


def test_a_line_is_compact_json_with_the_envelope_first():
    assert codec.encode(said("é")).decode() == (
        '{"kind":"operator.said","branch":"main","position":1,"time":5,'
        '"origin":"operator","actor":"a","causes":[],"prev":"0","text":"é"}'
    )


def test_no_text_can_split_a_line_or_drive_a_terminal():
    text = "a\nb\u2028c\x85d\x1b[2J\x9b"
    line = codec.encode(said(text))
    assert line.isascii() and line.decode().isprintable()
    assert [event.text for event in codec.decode_strictly([line])] == [text]


def test_an_unknown_kind_keeps_its_envelope():
    fields = json.loads(codec.encode(said("hi"))) | {"kind": "weather.noted", "wind": 3}
    event = codec.decode(json.dumps(fields).encode())
    assert (event.kind, event.origin, event.text) == ("weather.noted", "operator", "hi")


@pytest.mark.parametrize(
    "change",
    [
        (b'"text"', b'"origin":"self","text"'),
        (b'"text"', b'"extra":{"a":1,"a":2},"text"'),
        (b'"operator",', b'"god",'),
        (b'"hi"', b"7"),
        (b'"hi"', b'"\xff"'),
        (b'"text"', b'"deep":' + b"[" * 100_000 + b"]" * 100_000 + b',"text"'),
    ],
    ids=["repeated key", "repeated inner key", "origin", "type", "encoding", "nesting"],
)
def test_an_ambiguous_or_malformed_line_is_refused(change):
    with pytest.raises(codec.MalformedError):
        line = codec.encode(said("hi"))
        list(codec.decode_strictly([line, line.replace(*change)]))


@pytest.mark.parametrize(
    ("text", "ref"),
    [
        ("42", Ref("here", 42)),
        ("alt", Ref("alt")),
        ("alt@42", Ref("alt", 42)),
        ("alt@1970-01-01T00:01", Ref("alt", time=60_999_999)),
        ("alt@1970-01-01T01:01:00+01:00", Ref("alt", time=60_999_999)),
    ],
)
def test_refs(text, ref):
    assert parse_ref(text, "here") == ref


@pytest.mark.parametrize("text", ["", "-1", "a@", "@3", "a@b", "a b", "a@1@2", "9" * 40])
def test_bad_refs(text):
    with pytest.raises(MindlogError, match="is not a REF"):
        parse_ref(text, "main")
