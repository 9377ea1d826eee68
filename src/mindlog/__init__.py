"""An agent that thinks on its own clock, on a log that proves who caused every entry.

Each name is imported on first use, so that a command pays only for what it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mindlog.adapters import ablation as ablation
    from mindlog.adapters import audits as audits
    from mindlog.adapters.agent import Agent as Agent
    from mindlog.adapters.api import import_export as import_export
    from mindlog.adapters.api import init as init
    from mindlog.adapters.api import open as open
    from mindlog.adapters.api import verify_export as verify_export
    from mindlog.adapters.branching import Answer as Answer
    from mindlog.adapters.effects.plugins import Plugin as Plugin
    from mindlog.adapters.field import field as field
    from mindlog.adapters.formats.exporting import export_as as export_as
    from mindlog.adapters.importers.importing import import_files as import_files
    from mindlog.adapters.lint import lint as lint
    from mindlog.adapters.probes import probe as probe
    from mindlog.adapters.recorder import Recorder as Recorder
    from mindlog.adapters.redaction.redact import redact as redact
    from mindlog.adapters.running import Run as Run
    from mindlog.events.errors import MindlogError as MindlogError
    from mindlog.projections.entries import Entry as Entry
    from mindlog.projections.integrity import DamageError as DamageError
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'mindlog' has no attribute {name!r}")
        home = import_module(f"mindlog.{_HOMES[name]}")
        globals()[name] = home if name in _MODULES else getattr(home, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted(_HOMES)


_MODULES = ("ablation", "audits")
_HOMES = {
    "Agent": "adapters.agent",
    "Answer": "adapters.branching",
    "DamageError": "projections.integrity",
    "Entry": "projections.entries",
    "MindlogError": "events.errors",
    "Plugin": "adapters.effects.plugins",
    "Recorder": "adapters.recorder",
    "Run": "adapters.running",
    "ablation": "adapters.ablation",
    "audits": "adapters.audits",
    "export_as": "adapters.formats.exporting",
    "field": "adapters.field",
    "import_export": "adapters.api",
    "import_files": "adapters.importers.importing",
    "init": "adapters.api",
    "lint": "adapters.lint",
    "open": "adapters.api",
    "probe": "adapters.probes",
    "redact": "adapters.redaction.redact",
    "verify_export": "adapters.api",
}
