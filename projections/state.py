"""Every projection of one lineage at one position."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct, field

from mindlog.events import Event
from mindlog.projections.actions import Actions
from mindlog.projections.calls import Calls
from mindlog.projections.configuration import Configuration
from mindlog.projections.folding import routes
from mindlog.projections.interview import Interview
from mindlog.projections.monologue import Monologue
from mindlog.projections.runtime import Chance, Claim, Clock
from mindlog.projections.spend import Spend


class State(Struct):
    """A projection is registered by being a field here.

    Projections hold positions rather than text, and nothing that grows with the history,
    so a snapshot of all of them stays small.
    """

    position: int = 0
    time: int = 0
    actions: Actions = field(default_factory=Actions)
    calls: Calls = field(default_factory=Calls)
    chance: Chance = field(default_factory=Chance)
    claim: Claim = field(default_factory=Claim)
    clock: Clock = field(default_factory=Clock)
    configuration: Configuration = field(default_factory=Configuration)
    interview: Interview = field(default_factory=Interview)
    monologue: Monologue = field(default_factory=Monologue)
    spend: Spend = field(default_factory=Spend)

    def digest(self, head_hash: str) -> str:
        return sha256(msgspec.msgpack.encode((head_hash, self))).hexdigest()


class Fold:
    """Brings a state forward, in place."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._methods: dict[type[Event], list[Callable[[Any], None]]] = defaultdict(list)
        for projection in msgspec.structs.astuple(state):
            for kind, method in routes(projection):
                self._methods[kind].append(method)

    def apply(self, events: Iterable[Event]) -> State:
        methods, event = self._methods, None
        for event in events:
            for method in methods[type(event)]:
                method(event)
        if event is not None:
            self.state.position, self.state.time = event.position, event.time
        return self.state
