"""All that a decision may read."""

from hashlib import sha256

from mindlog.domain.settings import SETTINGS
from mindlog.events import MindlogError, ScaffoldSet, SettingValue
from mindlog.projections.history import Events, expect
from mindlog.projections.state import State

_SPEAKS_AS = {"interview": "thinker"}


class Mind:
    __slots__ = ("history", "state")

    def __init__(self, state: State, history: Events) -> None:
        self.state, self.history = state, history

    def setting(self, name: str, qualifier: str = "") -> SettingValue:
        """`NAME.QUALIFIER` if it is set, else `NAME`."""
        settings = self.state.configuration.settings
        if qualifier and (value := settings.get(f"{name}.{qualifier}")) is not None:
            return value
        return settings[name] if name in settings else SETTINGS[name].default

    def number(self, name: str, qualifier: str = "") -> float:
        """A setting that is a word, such as `auto` or `off`, counts as 0."""
        value = self.setting(name, qualifier)
        return value if isinstance(value, int | float) else 0

    def model(self, role: str) -> str:
        own = self.state.configuration.settings.get(f"model.{role}")
        return str(own or self.setting("model", _SPEAKS_AS.get(role, role)))

    def scaffold(self, name: str) -> ScaffoldSet:
        position = self.state.configuration.scaffold.get(name)
        if position is None:
            raise MindlogError(
                f"there is no scaffold string named {name!r}",
                hint="`mindlog scaffold list` shows the names",
            )
        return expect(self.history, position, ScaffoldSet)

    def draw(self, purpose: str, role: str) -> int:
        """A 31-bit number fixed by the seed, the purpose and the count of the role's requests."""
        chance = self.state.chance
        key = f"{chance.seed}/{purpose}/{role}/{chance.draws.get(role, 0)}"
        return int.from_bytes(sha256(key.encode()).digest()[:4]) >> 1
