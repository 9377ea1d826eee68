"""Finding, in a prompt that someone else assembled, the texts that the log already holds."""

import re
from collections.abc import Iterator

from mindlog.adapters.importers.scribe import Scribe, Spans
from mindlog.events import Event, ScaffoldSet, Span
from mindlog.projections.history import span_of

SHORTEST = 12
"""Fewer characters are taken for a quotation only where they stand alone."""

_RECENT = 500
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]{1,80}\}\}|\$?\{[^{}\n\"]{0,80}\}|%(?:\(\w{1,80}\))?[sd]")


class Wording:
    """Any text is found whole. Templates and the most recent texts are found within others too."""

    def __init__(self, scribe: Scribe) -> None:
        self._scribe = scribe
        self._templates: dict[str, dict[str, Span]] = {}
        self._recent: dict[str, Span] = {}

    def register(self, template: ScaffoldSet) -> None:
        self._templates[template.name] = dict(_literals(template.position, template.text))

    def learn(self, event: Event) -> None:
        text = getattr(event, "text", "")
        if not isinstance(text, str) or not text.strip() or event.origin in ("runtime", "scaffold"):
            return
        bare, span = _stripped(event.position, text, 0, len(text))
        for known, place in {text: span_of(event), bare: span}.items():
            self._scribe.shelf.put(_key(known, event.origin == "self"), place)
        if event.origin != "unknown" and len(bare) >= SHORTEST:
            self._recent.pop(bare, None)
            self._recent[bare] = span
            if len(self._recent) > _RECENT:
                del self._recent[next(iter(self._recent))]

    def whole(self, text: str, *, is_own: bool) -> Span | None:
        known = self._scribe.shelf.get(_key(text, is_own))
        return Span(*known) if known else None

    def spans(self, text: str, role: str, name: str) -> Spans:
        """What is not found is written: as scaffold in a system message, else as unknown."""
        literals = {
            piece: span for each in self._templates.values() for piece, span in each.items()
        }
        is_own = role == "assistant"
        if known := literals.get(text) or self.whole(text, is_own=is_own):
            return (known,)
        spans: list[Span] = []
        for piece in _carved(text, self._recent | literals):
            spans += (
                [piece] if isinstance(piece, Span) else self._unfound(piece, role, name, literals)
            )
        return tuple(spans)

    def _unfound(self, text: str, role: str, name: str, literals: dict[str, Span]) -> Spans:
        bare = text.strip()
        if known := literals.get(bare) or self.whole(bare, is_own=role == "assistant"):
            before, _, after = text.partition(bare)
            return (*self._space(before), known, *self._space(after))
        if not bare:
            return self._space(text)
        return self._scribe.said("scaffold" if role == "system" else "unknown", name, text)

    def _space(self, text: str) -> Spans:
        return self._scribe.scaffold("space", text)


def _key(text: str, is_own: bool) -> tuple[object, ...]:
    """A user's "yes" is no quotation of the agent's."""
    return "text", text, is_own and len(text) < SHORTEST


def _literals(position: int, template: str) -> Iterator[tuple[str, Span]]:
    yield template, Span(position, "text", 0, len(template))
    bounds = [bound for match in _PLACEHOLDER.finditer(template) for bound in match.span()]
    for start, end in zip([0, *bounds[1::2]], [*bounds[::2], len(template)], strict=True):
        if template[start:end].strip():
            yield _stripped(position, template, start, end)


def _stripped(position: int, text: str, start: int, end: int) -> tuple[str, Span]:
    bare = text[start:end].strip()
    start = text.index(bare, start)
    return bare, Span(position, "text", start, start + len(bare))


def _carved(text: str, known: dict[str, Span]) -> list[str | Span]:
    """The longest quotations are cut out first."""
    pieces: list[str | Span] = [text]
    found = (quote for quote in known if len(quote) >= SHORTEST and quote in text)
    for quote in sorted(found, key=len, reverse=True):
        pieces = [each for piece in pieces for each in _split(piece, quote, known[quote])]
    return [piece for piece in pieces if piece != ""]


def _split(piece: str | Span, quote: str, span: Span) -> list[str | Span]:
    if isinstance(piece, Span):
        return [piece]
    return [each for between in piece.split(quote) for each in (span, between)][1:]
