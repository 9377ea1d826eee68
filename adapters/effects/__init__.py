"""Calls to anything that is not a model. An effect is registered by its line here.

Each module has `run(call: EffectCall) -> EffectResult`, and is imported when it is first used.
"""

EFFECTS: dict[str, str] = {"image": "mindlog.adapters.effects.image"}
