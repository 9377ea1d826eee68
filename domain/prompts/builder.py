"""Building a request from spans of logged events. No function here accepts free text."""

from collections.abc import Iterable, Sequence

from mindlog.domain.calls.model_spec import CLAUDE, LOCAL, OPENAI, backend_of, template_name
from mindlog.domain.calls.token_limits import (
    BRIEF_ROLES,
    dialect,
    effort,
    estimate_tokens,
    output_limit,
    share_of_context,
)
from mindlog.domain.engine.context import DecisionContext
from mindlog.domain.prompts.templates import IDENTITY, bad_placeholder, line_ranges
from mindlog.events import ModelRequested, Part, Span, Speaker
from mindlog.events.models import Sampling
from mindlog.events.refs import to_datetime
from mindlog.projections.log.history import slice_of
from mindlog.projections.text.placeholders import pieces

Spans = Sequence[Span]

_TOKENS_PER_PART = 6
_LATER = "[later] "
# Without these, small models repeat most of what they have already said.
_AGAINST_LOOPING: Sampling = {"min_p": 0.05, "dry_multiplier": 0.8, "dry_penalty_last_n": 2048}
_ONE_PARAGRAPH: Sampling = {"stop": ("\n\n",)}
# These copy words from their prompt, or weigh them, which that sampler would punish.
_EXACT_ROLES = frozenset(
    {"extractor", "gatekeeper", "consolidator", "classifier", "reflector", "caller", "judge"}
)
_EXACT_TEMPERATURE = 0.3


class PromptBuilder:
    """Builds one request, and holds the numbers and dates that the runtime computes for it."""

    def __init__(self, mind: DecisionContext, role: str) -> None:
        self.mind, self.role, self.model = mind, role, mind.model(role)
        self._position = mind.state.position + 1
        self._values = ""

    def number(self, value: float) -> Spans:
        return self._value(str(value) if isinstance(value, int) else f"{value:.3f}")

    def date(self, time: int) -> Spans:
        return self._value(to_datetime(time).date().isoformat())

    def time_of_day(self, time: int) -> Spans:
        return self._value(to_datetime(time).time().isoformat("minutes"))

    def verbatim(self, name: str) -> Spans:
        string = self.mind.scaffold(name)
        return [Span(string.position, "text", 0, len(string.text))] if string.text else []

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

    def lines_of(self, name: str) -> list[Spans]:
        string = self.mind.scaffold(name)
        return [[Span(string.position, "text", *line)] for line in line_ranges(string.text)]

    def drawn_cue(self, name: str) -> Spans:
        """Return one line of the string. A line marked `[later]` never opens a context."""
        lines = list[Spans]()
        for (line,) in self.lines_of(name):
            if not self._text(line).startswith(_LATER):
                lines.append([line])
            elif self.mind.state.monologue.context.thought:
                lines.append([narrowed(line, len(_LATER), line.end - line.start)])
        return lines[self.mind.draw(name, self.role) % len(lines)] if lines else []

    def quoted(self, position: int, share: float, at_most: int) -> Spans:
        """Return an event's text, cut to a share of the context and to `at_most` bytes."""
        return self.cut(self.mind.spans(position), self.room(share, at_most))

    def cut(self, spans: Spans, size: int) -> Spans:
        """Return the first `size` bytes of the spans."""
        text = "".join(map(self._text, spans))[: max(size, 0)]
        return excerpt(spans, len(text.encode()[:size].decode(errors="ignore")))

    def room(self, share: float, at_most: int) -> int:
        return share_of_context(self.mind, self.role, share, at_most)

    def joined(self, *sections: Spans, by: str = "separator") -> Spans:
        spans: list[Span] = []
        for section in filter(None, sections):
            spans += [*self.verbatim(by), *section] if spans else section
        return spans

    def ordered(self, setting: str, **sections: Spans) -> Spans:
        """Return the sections that the setting names, joined in its order."""
        return self.joined(*(sections[name] for name in str(self.mind.setting(setting)).split()))

    def listed(self, name: str, items: Iterable[Spans]) -> Spans:
        """Return the template with one item on each line, or nothing if there are no items."""
        lines = self.joined(*items, by="line_break")
        return self.fill(name, items=lines) if lines else []

    def identity(self) -> Spans:
        return self.verbatim(IDENTITY)

    def system(self, *sections: Spans) -> Part:
        return part("system", self.joined(self.identity(), *sections))

    def schema(self, name: str) -> Part:
        """Return the part that holds the reply's JSON Schema. It must be the last part."""
        return part("schema", self.verbatim(name))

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
        volatile: Sequence[Part] = (),
        extends: int = 0,
        keep: int = 0,
        kept_tokens: int = 0,
        cache: str = "",
    ) -> ModelRequested:
        state, backend = self.mind.state, backend_of(self.model)
        template = template_name(self.model) if backend is LOCAL else ""
        volatile_estimate = self.estimate(volatile)
        return ModelRequested(
            origin="runtime",
            actor=self.role,
            causes=(cause,),
            role=self.role,
            model=self.model,
            extends=extends,
            keep=keep,
            parts=(*parts, *volatile),
            volatile=len(volatile),
            volatile_estimate=volatile_estimate,
            values=self._values,
            template=state.configuration.scaffold.get(template, 0),
            max_tokens=output_limit(self.mind, self.role),
            dialect=dialect(self.mind, self.role),
            effort=effort(self.mind, self.role),
            sampling=self._sampling(),
            cache=cache if backend is CLAUDE else "",
            estimate=kept_tokens + self.estimate(parts) + volatile_estimate,
            turn=state.calls.turns.get(self.model, {}).get(self.role, 0),
        )

    def _sampling(self) -> Sampling:
        backend, role = backend_of(self.model), self.role
        if backend is not LOCAL and backend is not OPENAI:
            return {}
        temperature = self.mind.number("temperature", role)
        is_chosen = self.mind.state.configuration.settings.get(f"temperature.{role}") is not None
        if role in _EXACT_ROLES and not is_chosen:
            temperature = 0 if role == "extractor" else min(temperature, _EXACT_TEMPERATURE)
        sampling: Sampling = {"seed": self.mind.draw("seed", role), "temperature": temperature}
        if backend is LOCAL and role not in _EXACT_ROLES:
            is_brief = role in BRIEF_ROLES and not self.mind.has_full_scaffold
            sampling |= _AGAINST_LOOPING | (_ONE_PARAGRAPH if is_brief else {})
            if "repeat_window" in self.mind.state.configuration.settings:  # older logs lack it
                sampling["dry_penalty_last_n"] = self.mind.count("repeat_window")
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


def excerpt(spans: Spans, length: int) -> Spans:
    """Return the first `length` characters of the spans."""
    kept = []
    for span in spans:
        if length <= 0:
            break
        kept.append(Span(span.position, span.field, span.start, min(span.end, span.start + length)))
        length -= span.end - span.start
    return kept


def narrowed(span: Span, start: int, end: int) -> Span:
    return Span(span.position, span.field, span.start + start, span.start + end)


def field_span(event_position: int, field: str, value: str) -> Spans:
    return [Span(event_position, field, 0, len(value))] if value else []
