"""Calls to anything that is not a model. An effect is registered by its line here.

Each module has `run(call: EffectCall) -> EffectResult`, and is imported when it is first used.
"""

EFFECTS: dict[str, str] = {
    "discourse": "mindlog.adapters.effects.discourse",
    "hugo": "mindlog.adapters.effects.hugo",
    "image": "mindlog.adapters.effects.image",
    "mcp": "mindlog.adapters.effects.mcp_tools",
    "plugin": "mindlog.adapters.effects.plugins",
    "search": "mindlog.adapters.effects.search",
    "webhook": "mindlog.adapters.effects.webhook",
}
