"""Calls to models: a request, then exactly one reply, failure or abandonment."""

from typing import ClassVar, Literal

from msgspec import Struct, field

from mindlog.events.base import Count, Decision, Input, Position, Span
from mindlog.events.budget import Bill

Speaker = Literal["system", "user", "assistant", "schema"]
Sampling = dict[str, int | float | tuple[str, ...]]
Shape = tuple[str | Position, ...]
"""JSON text in pieces, of which a number stands for that of a `data.stored` event."""


class Part(Struct, frozen=True, array_like=True, gc=False):
    """One stretch of a prompt. Neighbouring parts of one speaker make one message.

    A `schema` part is the JSON Schema that the reply must follow.
    """

    speaker: Speaker
    spans: tuple[Span, ...]


class Usage(Struct, frozen=True, omit_defaults=True, gc=False):
    """Token counts that do not overlap: `input` leaves out cache reads and writes."""

    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.cache_write_1h

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.cache_write_1h + other.cache_write_1h,
        )


class ModelLoaded(Input, frozen=True, kw_only=True, tag="model.loaded"):
    """A model is ready. `dialect` is the form of request that it was found to take."""

    model: str
    window: Count = 0
    dialect: str = ""


class ModelRequested(Decision, frozen=True, kw_only=True, tag="model.requested"):
    """A model call. Its prompt is the first `keep` parts of `extends`, then `parts`.

    The next request drops the last `volatile` parts. `heard` counts the new messages in it. With
    `logprobs`, the reply gives the likeliest first tokens, where the back end can. `max_tokens`
    includes room for the thinking that `effort` asks for. `held` is the index, in the whole prompt,
    of a part that shows the agent's state, and is dropped when that state changes. `held_in` is
    the earlier request that gave that part, if this one does not. A local model is stopped once it
    has written that many `sentences`.

    A recorded call has a `wire` format, and one part for each string of its body that holds words.
    `shapes` holds the JSON before each of its own parts, and after the last. The first `implied`
    messages were not sent, since the server had them. `unknown` is how many of the prompt's
    `characters` have no known source. A `partial` request was rebuilt from a transcript that lacks
    some of the prompt, such as the system text.
    """

    role: str
    model: str
    extends: Count = 0
    keep: Count = 0
    parts: tuple[Part, ...] = ()
    volatile: Count = 0
    volatile_estimate: Count = 0
    held: Count = 0
    held_in: Count = 0
    heard: Count = 0
    logprobs: bool = False
    values: str = ""
    template: Count = 0
    max_tokens: Count = 0
    sentences: Count = 0
    sampling: Sampling = field(default_factory=dict)
    dialect: str = ""
    effort: str = ""
    cache: str = ""
    estimate: Count = 0
    turn: Count = 0
    attempt: Count = 0
    delay_ms: Count = 0
    wire: str = ""
    upstream: str = ""
    thread: str = ""
    shapes: tuple[Shape, ...] = ()
    implied: Count = 0
    characters: Count = 0
    unknown: Count = 0
    partial: bool = False

    @property
    def length(self) -> int:
        return self.keep + len(self.parts)

    @property
    def is_whole(self) -> bool:
        """Whether the log holds all of the prompt. An outside agent saw more than it was sent."""
        return not (self.partial or self.model.startswith("outside:"))


class Outcome(Input, frozen=True, kw_only=True):
    follows_all_decisions: ClassVar[bool] = True

    usage: Usage | None = None
    bill: Bill | None = None


class Reply(Outcome, frozen=True, kw_only=True):
    """A model's reply. `served` is the provider's name for it. `reasoning` is never resent."""

    served: str = ""
    response_id: str = ""
    stop: str = ""
    reasoning: str = ""
    logprobs: dict[str, float] = field(default_factory=dict)
    text: str

    @property
    def is_cut(self) -> bool:
        return self.stop not in ("", "end_turn", "stop_sequence")


class Thought(Reply, frozen=True, kw_only=True, tag="thought"):
    pass


class Dream(Reply, frozen=True, kw_only=True, tag="dream"):
    pass


class ModelReplied(Reply, frozen=True, kw_only=True, tag="model.replied"):
    pass


class ModelFailed(Outcome, frozen=True, kw_only=True, tag="model.failed"):
    """A call that gave nothing to use. `category` is the provider's class for a refusal."""

    reason: str
    category: str = ""
    will_retry: bool = False
    retry_after_ms: Count = 0
    text: str
