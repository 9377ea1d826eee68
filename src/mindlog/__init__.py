"""An agent that thinks on its own clock, on a log that proves who caused every entry."""

from mindlog.adapters.agent import Agent
from mindlog.adapters.api import import_export, init, verify_export
from mindlog.adapters.api import open_agent as open
from mindlog.adapters.branching import Answer
from mindlog.adapters.running import Run
from mindlog.events import MindlogError
from mindlog.projections.entries import Entry
from mindlog.projections.integrity import DamageError

__all__ = [
    "Agent",
    "Answer",
    "DamageError",
    "Entry",
    "MindlogError",
    "Run",
    "import_export",
    "init",
    "open",
    "verify_export",
]
