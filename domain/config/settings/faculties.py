"""Settings for the mind. Each faculty has an off switch."""

from mindlog.domain.config.scaffold_size import FULL, SMALL
from mindlog.domain.config.settings.values import Setting, matching, number, one_of, switch, zone

SETTINGS = {
    "tick_seconds": Setting(
        60, number(0, 31_536_000, whole=False), "Seconds from one tick to the next."
    ),
    "time_zone": Setting(
        "UTC", zone, "The zone of the agent's clock and of the times shown, such as Europe/Berlin."
    ),
    "scaffold_size": Setting(
        SMALL,
        matching(f"{SMALL}|{FULL}", f"{SMALL} or {FULL}"),
        "Small or full: the limits, and the strings that `scaffold upgrade` gives. `init` chooses.",
    ),
    "intents": Setting(
        "auto",
        one_of("auto", "rules", "model", "off"),
        "Who finds the intents in a thought: rules, or under the full scaffold a model.",
        auto=("rules", "model"),
    ),
    "handler": Setting(True, switch, "Whether a handler is on; handler.NAME for one.", "name"),
    "invitation_rate": Setting(
        0.2,
        number(0, 1, whole=False),
        "The share of turns whose cue invites an action. The full scaffold has no such cues.",
    ),
    "breaker_minutes": Setting(
        10,
        number(1, 10_080, "off"),
        "The time within which near-identical intents count as repeats.",
    ),
    "affect": Setting(True, switch, "Whether affect biases the cue of a turn."),
    "recall": Setting(True, switch, "Whether memories are recalled into the monologue."),
    "consolidate_every": Setting(
        20, number(1, 10_000, "off"), "New entries of experience between consolidations."
    ),
    "min_confidence": Setting(
        0.6, number(0, 1, whole=False), "Below this, a staged item waits for review."
    ),
    "self_document": Setting(True, switch, "Whether the self-document is in view, and grows."),
    "dream_hour": Setting(3, number(0, 23, "off"), "The hour of the nightly dream, in time_zone."),
    "field_minutes": Setting(15, number(1, 10_080, "off"), "Minutes between cycles of the field."),
    "anchors": Setting(
        "relevance", one_of("relevance", "recency", "off"), "Which five anchors are in view."
    ),
    "reflect_every": Setting(
        8, number(1, 200, "off"), "Thoughts in each block that the reflector reads."
    ),
    "relay": Setting(True, switch, "Whether a full context is relayed; if not, the run stops."),
    "relay_turns": Setting(2, number(0, 10), "Exchanges between an incarnation and the next."),
    "chronicle": Setting(True, switch, "Whether the faculties read the shared chronicle."),
    "federation": Setting(True, switch, "Whether it exchanges mail with the store's other agents."),
}
