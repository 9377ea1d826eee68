"""A Standard MIDI File of format 1. A library's bytes could change with its version."""

from struct import pack

QUARTER = 480
Timed = tuple[int, bytes]
"""A message, after the tick at which it falls."""


def note(channel: int, pitch: int, velocity: int, start: int, length: int) -> list[Timed]:
    return [
        (start, bytes([0x90 | channel, pitch, velocity])),
        (start + length - 10, bytes([0x80 | channel, pitch, 0])),
    ]


def program(channel: int, number: int) -> Timed:
    return 0, bytes([0xC0 | channel, number])


def name(text: str) -> Timed:
    return 0, _meta(0x03, text.encode())


def lyric(text: str, tick: int) -> Timed:
    return tick, _meta(0x05, text.encode())


def common_time(beats_a_minute: int) -> list[Timed]:
    tempo = (60_000_000 // beats_a_minute).to_bytes(3)
    return [(0, _meta(0x58, bytes([4, 2, 24, 8]))), (0, _meta(0x51, tempo))]


def file(*tracks: list[Timed]) -> bytes:
    return _chunk(b"MThd", pack(">3H", 1, len(tracks), QUARTER)) + b"".join(map(_track, tracks))


def _track(events: list[Timed]) -> bytes:
    body, now = bytearray(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        body += _quantity(tick - now) + message
        now = tick
    return _chunk(b"MTrk", bytes(body) + _quantity(0) + _meta(0x2F, b""))


def _chunk(tag: bytes, body: bytes) -> bytes:
    return tag + len(body).to_bytes(4) + body


def _meta(kind: int, body: bytes) -> bytes:
    return bytes([0xFF, kind]) + _quantity(len(body)) + body


def _quantity(number: int) -> bytes:
    groups = [number & 0x7F]
    while number := number >> 7:
        groups.append(0x80 | number & 0x7F)
    return bytes(reversed(groups))
