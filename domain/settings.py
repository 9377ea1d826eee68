"""Every setting: its default, its meaning and the values that it takes."""

from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from msgspec import Struct

from mindlog.domain.backends import DEFAULT_MODEL, check_spec
from mindlog.events import MindlogError, SettingValue

ROLES = ("thinker", "writer", "interview")

Parser = Callable[[str], SettingValue]


class Setting(Struct, frozen=True):
    """`per` is `role` or `model` where `NAME.ROLE` or `NAME.MODEL` overrides `NAME`."""

    default: SettingValue
    parse: Parser
    help: str
    per: str = ""


def _number(low: float, high: float, *words: str, whole: bool = True) -> Parser:
    def parse(text: str) -> SettingValue:
        if text.lower() in words:
            return text.lower()
        try:
            value = float(text)
        except ValueError:
            value = low - 1
        if low <= value <= high and (value.is_integer() or not whole):
            return int(value) if value.is_integer() else value
        kind = "a whole number" if whole else "a number"
        raise ValueError(" or ".join([f"{kind} from {low} to {high}", *words]))

    return parse


def _switch(text: str) -> bool:
    answers = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
    if text.lower() not in answers:
        raise ValueError("on or off")
    return answers[text.lower()]


def _url(text: str) -> str:
    expected = "an http or https URL with no password or query (keys come from the environment)"
    try:
        url = urlsplit(text)
        plain = url.hostname and url.port != 0 and "@" not in url.netloc and not url.query
    except ValueError:
        plain = False
    if not plain or url.scheme not in ("http", "https") or not text.isprintable():
        raise ValueError(expected)
    return text


_price = _number(0, 100_000, whole=False)

SETTINGS = {
    "model": Setting(DEFAULT_MODEL, check_spec, "The model for every role without one.", "role"),
    "base_url": Setting(None, _url, "The server for openai: models, up to and with /v1."),
    "tick_seconds": Setting(
        60, _number(0, 31_536_000, whole=False), "Seconds from one tick to the next."
    ),
    "context_tokens": Setting(
        "auto", _number(256, 10**12, "auto"), "The most tokens in the thinker's prompt."
    ),
    "max_tokens": Setting(
        "auto", _number(1, 20_000, "auto"), "The most tokens in one reply.", "role"
    ),
    "temperature": Setting(
        0.9, _number(0, 2, whole=False), "Sampling temperature; Claude takes none.", "role"
    ),
    "retries": Setting(3, _number(0, 10), "Further attempts at a call after a passing failure."),
    "timeout_seconds": Setting(
        300, _number(0.01, 3600, whole=False), "How long to wait for a model server."
    ),
    "daily_budget": Setting(
        2_000_000,
        _number(0, 10**12, "off"),
        "Weighted tokens a day for paid models, shared by all the agent's forks.",
    ),
    "price.input": Setting(None, _price, "Money per million input tokens.", "model"),
    "price.output": Setting(None, _price, "Money per million output tokens.", "model"),
    "price.cache_read": Setting(
        None, _price, "Money per million cached tokens, if not a tenth of price.input.", "model"
    ),
    "intents": Setting(True, _switch, "Whether intents in thoughts are acted on."),
}


def definition(name: str) -> Setting:
    if name in SETTINGS:
        return SETTINGS[name]
    for general, setting in SETTINGS.items():
        qualifier = name.removeprefix(f"{general}.")
        if setting.per and qualifier != name:
            if setting.per == "model":
                check_spec(qualifier)
            elif qualifier not in ROLES:
                raise MindlogError(
                    f"{name!r} names no role", hint=f"the roles are {', '.join(ROLES)}"
                )
            return setting
    raise MindlogError(
        f"there is no setting named {name!r}",
        hint=suggest(name, SETTINGS) + "`mindlog config` lists the settings",
    )


def parse_setting(name: str, value: SettingValue) -> SettingValue:
    """`None` takes an override away, and sets any other setting back to its default."""
    setting = definition(name)
    if value is None:
        return setting.default if name in SETTINGS else None
    try:
        return setting.parse(str(value).strip())
    except ValueError as expected:
        shown = "that value" if setting.parse is _url else repr(value)
        raise MindlogError(f"{name} cannot be {shown}", hint=f"give {expected}") from None


def suggest(name: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, list(names), n=1)
    return f"did you mean {close[0]}? " if close else ""
