"""Settings for the numbers that the rules use, and for the order of a prompt's sections."""

from mindlog.domain.config.settings.values import Setting, number, one_of, ordering

_share = number(0, 1, whole=False)
_SYSTEM = "identity inheritance instructions handlers closing"
_STATE = "self_document anchors goals focus recalled chronicle overdue"

SETTINGS = {
    "system_sections": Setting(
        _SYSTEM, ordering(_SYSTEM), "The sections of the thinker's system prompt, in order."
    ),
    "state_sections": Setting(_STATE, ordering(_STATE), "The sections that end a turn, in order."),
    "hold_state": Setting(
        "auto",
        one_of("on", "auto", "off"),
        "Whether those that seldom change stay in place until they do. Auto: for a local model.",
    ),
    "relay_at": Setting(0.88, number(0.1, 1, whole=False), "How full a context is at a relay."),
    "updates_share": Setting(0.3, _share, "The share of the context that a turn's updates get."),
    "affect_bias": Setting(0.8, _share, "The chance that the strongest affect picks the cue."),
    "thought_sentences": Setting(
        2, number(1, 100), "The sentences in a thought, where monologue.turn holds {sentences}."
    ),
    "invite_after": Setting(3, number(0, 1000), "Turns in a context before a cue may invite."),
    "recall_limit": Setting(3, number(1, 50), "The most memories that are recalled at once."),
    "goals_in_view": Setting(5, number(1, 100), "The most open goals in a prompt."),
    "chat_thoughts": Setting(3, number(0, 10), "The latest thoughts that `chat` is shown."),
    "self_lines": Setting(
        "auto",
        number(1, 2000, "auto"),
        "The most lines in the self-document: 40, or 200 under the full scaffold.",
        auto=(40, 200),
    ),
    "self_line_length": Setting(
        "auto",
        number(20, 20_000, "auto"),
        "The most characters in one of them: 400, or 2,000 under the full scaffold.",
        auto=(400, 2000),
    ),
    "breaker_repeats": Setting(2, number(1, 15), "Near-identical intents that are dispatched."),
    "nudge_after": Setting(5, number(1, 1000), "Idles in a row before a nudge."),
    "dream_fragments": Setting(4, number(1, 32), "Fragments of the day in a dream."),
    "observe_every": Setting(4, number(1, 1000), "Cycles of the field between observations."),
    "diagnostics": Setting(3, number(1, 20), "The most diagnostics for one block of thoughts."),
    "research_searches": Setting(3, number(1, 20), "The most searches in one piece of research."),
}
