"""Prompt strings and settings."""

from mindlog.events.base import Input

SettingValue = str | int | float | bool | None


class ScaffoldSet(Input, frozen=True, kw_only=True, tag="scaffold.set"):
    name: str
    text: str


class SettingChanged(Input, frozen=True, kw_only=True, tag="setting.changed"):
    name: str
    value: SettingValue
