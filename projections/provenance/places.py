"""The file and line, or the URL, that a recorded text came from."""

import re
from collections.abc import Container, Iterable

from msgspec.structs import astuple, replace

from mindlog.events import EffectReturned, Event, Place, ScaffoldSet
from mindlog.projections.log.files import file_lines
from mindlog.projections.log.history import Events
from mindlog.projections.log.prompts import Prompt, Quote
from mindlog.projections.text.json_text import url_around


class PlacedQuote(Quote, frozen=True, omit_defaults=True, gc=False):
    """A span with the `path` and `line` where it begins, or its `url`, if they are known.

    If it could be from several places, `ambiguous` lists them instead. `string` numbers the
    strings of a recorded body.
    """

    path: str = ""
    line: int = 0
    url: str = ""
    ambiguous: tuple[Place, ...] = ()
    string: int = 0

    @property
    def place(self) -> str:
        """Where it begins, in words, or "" if that is not known."""
        if self.path or self.url:
            return str(Place(self.path, self.line, self.url))
        return " or ".join(map(str, self.ambiguous))


def placed_quotes(history: Events, prompt: Prompt, versions: Iterable[int]) -> list[PlacedQuote]:
    """Return a prompt's spans. `versions` are those of the watched files when it was sent."""
    numbers = {at: n for each in versions for n, at in enumerate(file_lines(history, each), 1)}

    def placed(quote: Quote, number: int) -> PlacedQuote:
        bare = replace(PlacedQuote(*astuple(quote)), string=number if prompt.request.wire else 0)
        blank = len(quote.text) - len(quote.text.lstrip()) if quote.text.strip() else 0
        match places_of(history.event(quote.source), quote.start + blank):
            case [place]:
                line = numbers.get(quote.source, place.line)
                return replace(bare, path=place.path, line=line, url=place.url)
            case places:
                return replace(bare, ambiguous=tuple(places))

    return [placed(q, n) for n, passage in enumerate(prompt.passages, 1) for q in passage.quotes]


def places_of(event: Event, offset: int = 0) -> list[Place]:
    """Return each place where the event's text stands, at the line that holds `offset`.

    A search names no page in its call, but its result may give the URL of each hit.
    """
    text, places = getattr(event, "text", ""), getattr(event, "places", ())
    if isinstance(event, EffectReturned) and not places and (url := url_around(text, offset)):
        return [Place(url=url)]
    return [replace(place, line=_line_at(place, text, offset), breaks=()) for place in places]


def place_of(event: Event, offset: int = 0) -> Place | None:
    """Return the one place where the event's text stands, or None if unknown or ambiguous."""
    places = places_of(event, offset)
    return places[0] if len(places) == 1 else None


def text_on_line(event: ScaffoldSet, paths: Container[str], number: int) -> str:
    """Return the whole lines of a template that have words on that line of one of those files."""
    text = event.text
    lines = [
        line.span()
        for place in event.places
        if place.path in paths
        for line in re.finditer(r"\S.*", text)
        if _line_at(place, text, line.start()) <= number <= _line_at(place, text, line.end() - 1)
    ]
    return text[min(lines)[0] : max(lines)[1]].strip() if lines else ""


def _line_at(place: Place, text: str, offset: int) -> int:
    if not place.line:
        return 0
    passed = (each for each in place.breaks if each[0] <= offset)
    start, line = max(passed, default=(0, place.line))
    return line + text.count("\n", start, offset)
