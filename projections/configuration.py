"""The settings and prompt strings in force."""

from msgspec import Struct, field

from mindlog.events import ScaffoldSet, SettingChanged, SettingValue
from mindlog.projections.folding import on


class Configuration(Struct):
    settings: dict[str, SettingValue] = field(default_factory=dict)
    setting_positions: dict[str, int] = field(default_factory=dict)
    scaffold: dict[str, int] = field(default_factory=dict)

    @on(SettingChanged)
    def _changed(self, change: SettingChanged) -> None:
        self.settings[change.name] = change.value
        self.setting_positions[change.name] = change.position

    @on(ScaffoldSet)
    def _set(self, string: ScaffoldSet) -> None:
        self.scaffold[string.name] = string.position
