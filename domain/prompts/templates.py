"""Scaffold strings as templates: `{name}` is a placeholder, `{{` and `}}` are braces."""

import re
from collections.abc import Mapping
from functools import lru_cache

import msgspec
from msgspec import Struct

from mindlog.domain.config.settings import suggest
from mindlog.events import MindlogError
from mindlog.projections.text.placeholders import pieces

IDENTITY = "identity"

_OWN_NAME = re.compile(r"(?:chat_template|handler|invite|skill)\.[\w.-]{1,120}")
# These hold a figure or a label. Every other slot holds the text that its string exists to carry.
_OPTIONAL_SLOTS = frozenset(
    {"time", "date", "offset", "sentences", "spend", "spent", "limit"}
    | {"anchors", "drift", "coherence", "title"}
)


class Default(Struct, frozen=True, forbid_unknown_fields=True):
    """A prompt string as mindlog ships it. A `verbatim` one has no placeholders.

    `text` is the small scaffold's wording. `full` is the full one's, if that differs.
    """

    about: str
    text: str
    verbatim: bool = False
    may_be_empty: bool = False
    full: str | None = None


def placeholders(template: str) -> list[str]:
    return [piece for piece in pieces(template) if isinstance(piece, str)]


def check_scaffold(name: str, text: str, defaults: Mapping[str, Default]) -> None:
    if name.startswith("imported."):
        raise MindlogError(
            f"{name} is another program's prompt, which mindlog never sends",
            hint="to have mindlog's agent see such words, set scaffold.identity",
        )
    if name not in defaults and not _OWN_NAME.fullmatch(name):
        raise MindlogError(
            f"there is no scaffold string named {name!r}",
            hint=suggest(name, defaults) + "`mindlog scaffold list` shows the names",
        )
    default = defaults.get(name) or Default("", "", verbatim=True)
    if not text.strip() and not default.may_be_empty and default.full != "":
        raise MindlogError(f"{name} cannot be empty", hint="give it some text")
    if name.endswith(".schema"):
        _check_schema(name, text)
    if default.verbatim:
        return
    allowed = placeholders(default.text or default.full or "")
    for placeholder in placeholders(text):
        if placeholder not in allowed:
            raise bad_placeholder(name, placeholder, allowed)
    for dropped in sorted(set(allowed) - set(placeholders(text)) - _OPTIONAL_SLOTS):
        raise MindlogError(
            f"{name} has lost {{{dropped}}}, so the model would never see what goes there",
            hint=f"put {{{dropped}}} back; to leave a section out, see `mindlog config`",
        )


def _check_schema(name: str, text: str) -> None:
    try:
        msgspec.json.decode(text, type=dict)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise MindlogError(
            f"{name} is no JSON object: {error}", hint="give a JSON Schema"
        ) from error


def bad_placeholder(name: str, placeholder: str, allowed: list[str]) -> MindlogError:
    takes = ", ".join(f"{{{known}}}" for known in dict.fromkeys(allowed)) or "no placeholders"
    lone_brace = placeholder in ("{", "}")
    problem = f"a lone {placeholder}" if lone_brace else f"no placeholder {{{placeholder[:40]}}}"
    return MindlogError(
        f"{name} has {problem}", hint=f"it takes {takes}; write {{{{ and }}}} for braces"
    )


@lru_cache(maxsize=512)
def line_ranges(text: str) -> tuple[tuple[int, int], ...]:
    """Return the start and end of each line that is not blank."""
    return tuple(line.span() for line in re.finditer(r".+", text) if line[0].strip())
