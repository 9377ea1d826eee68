"""The events for what an operator does. Each is checked before anything is written."""

from collections.abc import Mapping, Sequence

from mindlog.domain.context import context_limit
from mindlog.domain.handlers import HANDLERS
from mindlog.domain.mind import Mind
from mindlog.domain.prompts import estimate_tokens
from mindlog.domain.settings import SETTINGS, parse_setting
from mindlog.domain.templates import CHAT_TEMPLATE_PREFIX, IDENTITY, Default, check_scaffold
from mindlog.events import (
    Event,
    MindlogError,
    OperatorAnnotated,
    OperatorAsked,
    OperatorCommanded,
    OperatorSaid,
    Origin,
    ScaffoldSet,
    SettingChanged,
    SettingValue,
    Thought,
)

MAX_TEXT_CHARACTERS = 200_000
SHIPPED = "mindlog"
"""The actor of a default that nobody chose."""

_SCAFFOLD_KEY = "scaffold."


def said(mind: Mind, actor: str, text: str) -> OperatorSaid:
    _check_fits(mind, text, "the message")
    return OperatorSaid(origin="operator", actor=actor, causes=(), text=text)


def asked(mind: Mind, actor: str, text: str) -> OperatorAsked:
    _check_fits(mind, text, "the question")
    return OperatorAsked(origin="operator", actor=actor, causes=(), text=text)


def commanded(actor: str, handler: str, text: str) -> OperatorCommanded:
    if handler not in HANDLERS:
        raise MindlogError(
            f"there is no handler named {handler!r}", hint=f"use one of: {', '.join(HANDLERS)}"
        )
    _check_text(text, "the command")
    return OperatorCommanded(origin="operator", actor=actor, causes=(), handler=handler, text=text)


def annotated(actor: str, about: int, text: str, retraction: bool) -> OperatorAnnotated:
    _check_text(text, "the note")
    return OperatorAnnotated(
        origin="operator", actor=actor, causes=(), about=about, retraction=retraction, text=text
    )


def configured(
    mind: Mind,
    actor: str,
    changes: Mapping[str, SettingValue],
    defaults: Mapping[str, Default],
    *,
    is_fork: bool,
    causes: tuple[int, ...] = (),
) -> list[SettingChanged | ScaffoldSet]:
    """Each key is a setting's name or `scaffold.NAME`. What is already so gives no event."""
    events: list[SettingChanged | ScaffoldSet] = []
    recorded = mind.state.configuration
    for key, value in changes.items():
        _check_storable(f"{key}{value}", "the value")
        if key.startswith(_SCAFFOLD_KEY):
            name, text = key.removeprefix(_SCAFFOLD_KEY), str(value)
            if name in recorded.scaffold and mind.scaffold(name).text == text:
                continue
            if not (name.startswith(CHAT_TEMPLATE_PREFIX) and name in recorded.scaffold):
                check_scaffold(name, text, defaults)
            origin: Origin = "operator" if name == IDENTITY else "scaffold"
            events.append(
                ScaffoldSet(origin=origin, actor=actor, causes=causes, name=name, text=text)
            )
        elif (parsed := parse_setting(key, value)) != recorded.settings.get(key):
            if key == "daily_budget" and is_fork:
                raise MindlogError(
                    "a fork has no daily_budget of its own", hint="set it on the root branch"
                )
            events.append(
                SettingChanged(
                    origin="operator", actor=actor, causes=causes, name=key, value=parsed
                )
            )
    return events


def upgrades(mind: Mind, defaults: Mapping[str, Default]) -> list[ScaffoldSet]:
    """The shipped strings that differ from a default in force. An edited string stays."""

    def is_outdated(name: str) -> bool:
        if name not in mind.state.configuration.scaffold:
            return True
        in_force = mind.scaffold(name)
        return in_force.actor == SHIPPED and in_force.text != defaults[name].text

    return [_shipped(name, defaults[name], ()) for name in filter(is_outdated, defaults)]


def missing_defaults(
    mind: Mind, defaults: Mapping[str, Default], cause: int
) -> list[SettingChanged | ScaffoldSet]:
    """The settings and strings that are new to this agent."""
    recorded = mind.state.configuration
    settings = [
        SettingChanged(
            origin="runtime", actor=SHIPPED, causes=(cause,), name=name, value=setting.default
        )
        for name, setting in SETTINGS.items()
        if name not in recorded.settings and setting.default is not None
    ]
    strings = [
        _shipped(name, default, (cause,))
        for name, default in defaults.items()
        if name not in recorded.scaffold
    ]
    return [*settings, *strings]


def _shipped(name: str, default: Default, causes: tuple[int, ...]) -> ScaffoldSet:
    return ScaffoldSet(
        origin="scaffold", actor=SHIPPED, causes=causes, name=name, text=default.text
    )


def check_withheld(events: Sequence[Event]) -> None:
    for event in events:
        if not isinstance(event, Thought | OperatorSaid):
            raise MindlogError(
                f"event {event.position} ({event.kind}) cannot be withheld",
                hint="withhold a thought or a message; change a prompt with --set scaffold.NAME=",
            )


def _check_fits(mind: Mind, text: str, what: str) -> None:
    _check_text(text, what)
    limit = context_limit(mind)
    if limit and estimate_tokens(text) > limit // 2:
        raise MindlogError(
            f"{what} would take over half of the agent's context of {limit} tokens",
            hint="shorten it, or raise context_tokens",
        )


def _check_text(text: str, what: str) -> None:
    if not text.strip():
        raise MindlogError(f"{what} is empty", hint="give it some text")
    _check_storable(text, what)


def _check_storable(text: str, what: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise MindlogError(
            f"{what} is longer than {MAX_TEXT_CHARACTERS:,} characters", hint="shorten it"
        )
    try:
        text.encode()
    except UnicodeEncodeError:
        raise MindlogError(f"{what} is not valid UTF-8", hint="check its encoding") from None
