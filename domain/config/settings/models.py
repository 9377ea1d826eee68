"""Settings for models and what they cost."""

from mindlog.domain.calls.model_spec import DEFAULT_MODEL, check_spec
from mindlog.domain.config.settings.values import Setting, matching, number, one_of, switch, url

ROLES = (
    "thinker",
    "interview",
    "chat",
    "relay",
    "successor",
    "observer",
    "reflector",
    "extractor",
    "gatekeeper",
    "consolidator",
    "dreamer",
    "classifier",
    "writer",
    "builder",
    "painter",
    "composer",
    "researcher",
    "caller",
    "judge",
)
SPEAK_AS_THE_THINKER = ROLES[1:7]
"""The roles that speak as the agent, and so default to the thinker's model."""

_price = number(0, 100_000, whole=False)

SETTINGS = {
    "model": Setting(DEFAULT_MODEL, check_spec, "The model for every role without one.", "role"),
    "base_url": Setting(
        None, url, "The server for openai: models, up to and with /v1.", "role", guarded=True
    ),
    "embedding_model": Setting(
        "auto",
        matching(r"auto|words|[\w.-]+/[\w.-]+", "auto, words or HUB/NAME"),
        "What recall ranks by: a local embedding model, or words.",
    ),
    "context_tokens": Setting("auto", number(256, 10**12, "auto"), "The most tokens in a prompt."),
    "max_tokens": Setting(
        "auto", number(1, 20_000, "auto"), "The most tokens in one reply.", "role"
    ),
    "effort": Setting(
        "auto",
        one_of("auto", "none", "minimal", "low", "medium", "high", "xhigh", "max"),
        "How hard a model that thinks is asked to.",
        "role",
    ),
    "threads": Setting("auto", number(1, 1024, "auto"), "Processor threads for a local model."),
    "temperature": Setting(
        0.9, number(0, 2, whole=False), "Sampling temperature; Claude takes none.", "role"
    ),
    "repeat_window": Setting(
        8192,
        number(1, 1_000_000),
        "How many tokens back a local model is kept from copying.",
    ),
    "retries": Setting(3, number(0, 10), "Further attempts at a call after a passing failure."),
    "timeout_seconds": Setting(
        300, number(0.01, 3600, whole=False), "How long to wait for a model server."
    ),
    "daily_budget": Setting(
        2_000_000,
        number(0, 10**12, "off"),
        "Weighted tokens a day for paid models, shared by all the agent's forks.",
    ),
    "daily_cost": Setting(
        "off",
        number(0, 10**9, "off", whole=False),
        "Money a day for paid models, at the prices below. It holds beside daily_budget.",
    ),
    "pace_to_budget": Setting(
        True, switch, "Whether ticks slow down so that the budget lasts the whole day."
    ),
    "price.input": Setting(None, _price, "Money per million input tokens.", "model"),
    "price.output": Setting(None, _price, "Money per million output tokens.", "model"),
    "price.cache_read": Setting(
        None, _price, "Money per million cached tokens, if not a tenth of price.input.", "model"
    ),
}
