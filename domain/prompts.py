"""Assembling a request out of spans. No function here takes words."""

from collections.abc import Iterable, Sequence

from mindlog.domain.backends import CLAUDE, LOCAL, OPENAI, backend_of, template_name
from mindlog.domain.mind import Mind
from mindlog.domain.templates import IDENTITY, bad_placeholder, pieces
from mindlog.events import ModelRequested, Part, Span, Speaker
from mindlog.events.models import Sampling
from mindlog.events.refs import to_datetime
from mindlog.projections.history import slice_of, span_of

Spans = Sequence[Span]

_TOKENS_PER_PART = 6
_BYTES_PER_TOKEN = 3
# Without these, small models repeat most of what they have already said.
_AGAINST_LOOPING: Sampling = {"min_p": 0.05, "dry_multiplier": 0.8, "dry_penalty_last_n": 2048}
_ONE_PARAGRAPH: Sampling = {"stop": ("\n\n",)}


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // _BYTES_PER_TOKEN)


def max_tokens(mind: Mind, role: str, model: str) -> int:
    backend = backend_of(model)
    default = backend.thought_tokens if role in ("thinker", "interview") else backend.work_tokens
    return int(mind.number("max_tokens", role)) or default


class Draft:
    """A request in the making. It holds the values that the runtime computes for it."""

    def __init__(self, mind: Mind, role: str, model: str = "") -> None:
        self.mind, self.role, self.model = mind, role, model or mind.model(role)
        self._position = mind.state.position + 1
        self._values = ""

    def number(self, value: int) -> Spans:
        return self._value(str(value))

    def date(self, time: int) -> Spans:
        return self._value(to_datetime(time).date().isoformat())

    def time_of_day(self, time: int) -> Spans:
        return self._value(to_datetime(time).time().isoformat("minutes"))

    def verbatim(self, name: str) -> Spans:
        string = self.mind.scaffold(name)
        return [span_of(string)] if string.text else []

    def fill(self, name: str, /, **slots: Spans) -> Spans:
        string = self.mind.scaffold(name)
        spans: list[Span] = []
        for piece in pieces(string.text):
            if isinstance(piece, tuple):
                spans.append(Span(string.position, "text", *piece))
            elif piece in slots:
                spans += slots[piece]
            else:
                raise bad_placeholder(name, piece, list(slots))
        return spans

    def drawn_line(self, name: str) -> Spans:
        string = self.mind.scaffold(name)
        lines, start = [], 0
        for line in string.text.split("\n"):
            if line.strip():
                lines.append(Span(string.position, "text", start, start + len(line)))
            start += len(line) + 1
        return [lines[self.mind.draw(name, self.role) % len(lines)]] if lines else []

    def joined(self, *sections: Spans) -> Spans:
        spans: list[Span] = []
        for section in filter(None, sections):
            spans += [*self.verbatim("separator"), *section] if spans else section
        return spans

    def system(self, *sections: Spans) -> Part:
        return part("system", self.joined(self.verbatim(IDENTITY), *sections))

    def estimate(self, parts: Iterable[Part]) -> int:
        return sum(
            _TOKENS_PER_PART + estimate_tokens("".join(map(self._text, part.spans)))
            for part in parts
        )

    def request(
        self,
        cause: int,
        parts: Sequence[Part],
        *,
        extends: int = 0,
        keep: int = 0,
        kept_tokens: int = 0,
        cache: str = "",
    ) -> ModelRequested:
        state, backend = self.mind.state, backend_of(self.model)
        template = template_name(self.model) if backend is LOCAL else ""
        return ModelRequested(
            origin="runtime",
            actor=self.role,
            causes=(cause,),
            role=self.role,
            model=self.model,
            extends=extends,
            keep=keep,
            parts=tuple(parts),
            values=self._values,
            template=state.configuration.scaffold.get(template, 0),
            max_tokens=max_tokens(self.mind, self.role, self.model),
            sampling=self._sampling(),
            cache=cache if backend is CLAUDE else "",
            estimate=kept_tokens + self.estimate(parts),
            turn=state.calls.turns.get(self.model, {}).get(self.role, 0),
        )

    def _sampling(self) -> Sampling:
        backend = backend_of(self.model)
        if backend is not LOCAL and backend is not OPENAI:
            return {}
        sampling: Sampling = {
            "seed": self.mind.draw("seed", self.role),
            "temperature": self.mind.number("temperature", self.role),
        }
        if backend is LOCAL:
            sampling |= _AGAINST_LOOPING | (_ONE_PARAGRAPH if self.role == "thinker" else {})
        return sampling

    def _value(self, text: str) -> Spans:
        self._values += f" {text}" if self._values else text
        end = len(self._values)
        return [Span(self._position, "values", end - len(text), end)]

    def _text(self, span: Span) -> str:
        if span.position == self._position:
            return self._values[span.start : span.end]
        return slice_of(self.mind.history.event(span.position), span)


def part(speaker: Speaker, spans: Spans) -> Part:
    return Part(speaker, tuple(spans))


def excerpt(span: Span, length: int) -> Spans:
    return [Span(span.position, span.field, span.start, min(span.end, span.start + length))]
