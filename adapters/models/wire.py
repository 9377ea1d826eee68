"""The body that each back end is sent, as a pure function of the prompt."""

from itertools import groupby
from typing import Any

from mindlog.domain.backends import CLAUDE, backend_of, model_name
from mindlog.projections.prompts import Prompt

Body = dict[str, Any]


def body_for(prompt: Prompt) -> Body:
    is_claude = backend_of(prompt.request.model) is CLAUDE
    return claude_body(prompt) if is_claude else chat_body(prompt)


def chat_body(prompt: Prompt) -> Body:
    request = prompt.request
    return {
        "model": model_name(request.model),
        "max_tokens": request.max_tokens,
        **request.sampling,
        "messages": [{"role": role, "content": text} for role, text in prompt.messages()],
    }


def claude_body(prompt: Prompt) -> Body:
    request = prompt.request
    blocks: list[tuple[str, Body]] = [
        (passage.speaker, {"type": "text", "text": passage.text}) for passage in prompt.passages
    ]
    if request.cache:
        # The API looks back only 20 blocks for a hit, so the end of the kept prefix is marked too.
        for length in {request.keep, len(blocks)} - {0}:
            blocks[length - 1][1]["cache_control"] = {"type": "ephemeral", "ttl": request.cache}
    turns = groupby((item for item in blocks if item[0] != "system"), lambda item: item[0])
    return {
        "model": request.model,
        "max_tokens": request.max_tokens,
        "system": [block for speaker, block in blocks if speaker == "system"],
        "messages": [
            {"role": speaker, "content": [block for _, block in turn]} for speaker, turn in turns
        ],
    }
