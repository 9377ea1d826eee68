"""A model on this machine, run by an embedded llama.cpp server."""

import re
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from math import exp
from pathlib import Path
from threading import Event, Lock
from typing import Any

import httpx2

from mindlog.adapters.models.local.memory import memory_bytes
from mindlog.adapters.models.local.server import serve
from mindlog.adapters.models.outcomes import completion_of
from mindlog.adapters.wire.json_rows import Fields
from mindlog.adapters.wire.openai_chat import OPENAI_CHAT, TOP_LOGPROBS
from mindlog.adapters.wire.replies import ParsedReply
from mindlog.adapters.wire.translation import ChatRequest, Turns, as_turns, call_schema
from mindlog.domain.calls.model_spec import template_name
from mindlog.domain.ports import Completion, Failure, FailureReason
from mindlog.events import MindlogError, Usage
from mindlog.events.experiments import OddsAsked
from mindlog.projections.log.prompts import Prompt
from mindlog.projections.text.sentences import end_of_sentences

# Where the other roles' contexts wait. One that does not fit is read again from its start.
_LEAST_CACHE_MIB, _MOST_CACHE_MIB = 1024, 8192
_UNLIMITED_REPLY_TOKENS = 1024  # a small model that is given no limit may never stop
_BATCH_TOKENS = 256  # a stop takes effect between batches
# Free to choose its whitespace, a small model may write nothing else until its tokens run out.
_FIXED_WHITESPACE = {
    "x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
}
# SmolLM3's switch, without which its template adds today's date and other words of its own.
_ONLY_OUR_SYSTEM_TEXT = "/system_override"
_PERSONA = re.compile(r"\b(?:You are|You're|Your name is|I am) [^\n.<]+|你是[^\n。<]+")
_ONE_RAW_TOKEN = {"n_predict": 1, "n_probs": 1, "temperature": 0, "post_sampling_probs": False}
# Chinese and Japanese put no space between words.
_TAKES_A_SPACE = re.compile(r"[^\s(\[\u2e80-\u9fff\uff00-\uffef]\Z")
_REASONS: dict[str, FailureReason] = {
    "exceed_context_size_error": "context",
    "invalid_request_error": "rejected",
}


class Llama:
    instant = False

    def __init__(self, path: Path, window: int, threads: int = 0) -> None:
        self._path, self._threads = path, threads
        self._busy, self._closing = Lock(), False
        self._tokens = lru_cache(maxsize=16_384)(self._tokenise)
        self._slot_mark = secrets.token_hex(8)
        self._start("", window)
        self.chat_template: str = self._http.get("/props").json()["chat_template"]
        self._template_in_use = self.chat_template
        self._widest: int = self._http.get("/v1/models").json()["data"][0]["meta"]["n_ctx_train"]
        self._persona = self._own_persona()

    def complete(self, prompt: Prompt) -> Completion | Failure:
        if self._persona and prompt.template == self.chat_template:
            name = template_name(prompt.request.model)
            detail = f"the chat template adds a persona, {self._persona!r}: edit the string {name}"
            return Failure("rejected", detail, Usage())
        request = prompt.request
        options = {
            "max_tokens": request.max_tokens,
            **request.sampling,
            **_constrained(prompt.schema()),
            **({"n_probs": TOP_LOGPROBS} if request.logprobs else {}),
        }
        turns: Turns = list(prompt.messages())
        return completion_of(
            self._reply(prompt.template, turns, options, bool, sentences=request.sentences)
        )

    def chat(self, request: ChatRequest, is_cancelled: Callable[[], bool]) -> ParsedReply | Failure:
        """Answer another program's request, with the model's own chat template."""
        options = {
            "max_tokens": request.max_tokens or _UNLIMITED_REPLY_TOKENS,
            "stop": request.stop,
            **request.sampling,
            **_constrained(call_schema(request.tools) if request.must_call else request.schema),
        }
        return self._reply(
            self.chat_template, as_turns(request), options, is_cancelled, widens=True
        )

    def odds(self, prompt: Prompt, asked: OddsAsked) -> tuple[float, ...] | Failure:
        """Return each word's probability of coming next, in a reply begun with `asked.text`.

        A word that extends another's tokens gets 0, since the shorter one's figure includes it.
        """
        with self._busy:
            tokens = self._prepared(prompt.template, list(prompt.messages()))
            if isinstance(tokens, Failure):
                return tokens
            tokens += self._tokens(asked.text, controls=False)
            gap = " " if _TAKES_A_SPACE.search(asked.text) else ""
            words = [self._tokens(gap + word, controls=False) for word in asked.words]
            repeats = {w for w in words for v in words if w != v and w[: len(v)] == v}
            try:
                return tuple(0.0 if w in repeats else self._probability(tokens, w) for w in words)
            except httpx2.HTTPStatusError as error:
                return Failure("rejected", error.response.text, Usage())

    def _probability(self, before: list[int], word: tuple[int, ...]) -> float:
        """Force each token with a bias. The server then reports its probability before the bias."""
        logprob = 0.0
        for index, token in enumerate(word):
            body = {"prompt": [*before, *word[:index]], "logit_bias": [[token, 100]]}
            reply = self._http.post("/completion", json=body | _ONE_RAW_TOKEN, timeout=None)
            logprob += reply.raise_for_status().json()["completion_probabilities"][0]["logprob"]
        return min(exp(logprob), 1.0)

    def close(self) -> None:
        self._closing = True
        with self._busy:
            self._stop()

    def _reply(
        self,
        template: str,
        turns: Turns,
        options: Fields,
        is_cancelled: Callable[[], bool],
        *,
        widens: bool = False,
        sentences: int = 0,
    ) -> ParsedReply | Failure:
        """With `widens`, the window grows to fit the prompt, as far as the model allows."""
        with self._busy:
            if self._closing or is_cancelled():
                return Failure("server", "the model was stopped", Usage())
            tokens = self._prepared(template, turns, widens=widens)
            if isinstance(tokens, Failure):
                return tokens
            return self._generate(options | {"prompt": tokens}, is_cancelled, sentences)

    def _prepared(
        self, template: str, turns: Turns, *, widens: bool = False
    ) -> list[int] | Failure:
        """Return the prompt's tokens. Restart the server if it needs another template or window."""
        try:
            if template != self._template_in_use:
                self._restart(template, self.window)
            tokens = self._prompt_tokens(turns)
            needed = min(len(tokens) + _UNLIMITED_REPLY_TOKENS, self._widest)
            if widens and self.window < needed and len(tokens) < needed:
                self._restart(template, min(2 * needed, self._widest))
        except (httpx2.HTTPError, MindlogError) as error:
            return Failure("rejected", f"the chat template cannot be used: {error}", Usage())
        return tokens

    def _start(self, template: str, window: int) -> None:
        self._server, self._http = serve(
            self._path,
            "a chat model",
            threads=self._threads,
            chat_template=template,
            cache_ram_mib=min(max(memory_bytes() // 4 >> 20, _LEAST_CACHE_MIB), _MOST_CACHE_MIB),
            n_ctx=window,
            n_batch=_BATCH_TOKENS,
        )
        self.window: int = self._http.get("/props").json()["default_generation_settings"]["n_ctx"]

    def _restart(self, template: str, window: int) -> None:
        self._stop()
        self._start(template, window)
        self._template_in_use = template

    def _stop(self) -> None:
        self._http.close()
        self._server = None

    def _prompt_tokens(self, messages: Turns) -> list[int]:
        """Return the prompt's tokens. A control token such as `<|im_end|>` in a message is text."""
        frames = self._frames([role for role, _ in messages])
        tokens = list(self._tokens(frames[0], controls=True, opening=True))
        for (_, text), frame in zip(messages, frames[1:], strict=True):
            tokens += self._tokens(text, controls=False)
            tokens += self._tokens(frame, controls=True)
        return tokens

    def _frames(self, roles: list[str]) -> list[str]:
        """Return what the template puts around messages of these roles, with thinking off."""
        slots = [{"role": role, "content": self._slot_mark} for role in roles]
        if roles[:1] == ["system"] and _ONLY_OUR_SYSTEM_TEXT in self._template_in_use:
            slots[0]["content"] += _ONLY_OUR_SYSTEM_TEXT
        options = {"enable_thinking": False}
        text: str = self._post("/apply-template", messages=slots, chat_template_kwargs=options)[
            "prompt"
        ]
        if text.rstrip().endswith("<think>"):  # this template cannot be told not to think
            text += "\n</think>\n\n"
        if len(frames := text.split(self._slot_mark)) != len(roles) + 1:
            raise MindlogError("it does not hold each message exactly once")
        return frames

    def _own_persona(self) -> str:
        """Return the sentence in which the template tells the model who it is, if there is one."""
        with suppress(httpx2.HTTPError, MindlogError):  # the first call will say what is wrong
            if found := _PERSONA.search("\n".join(self._frames(["system", "user"]))):
                return found[0]
        return ""

    def _tokenise(self, text: str, *, controls: bool, opening: bool = False) -> tuple[int, ...]:
        reply = self._post("/tokenize", content=text, parse_special=controls, add_special=opening)
        return tuple(reply["tokens"])

    def _post(self, path: str, **body: Any) -> Any:
        return self._http.post(path, json=body).raise_for_status().json()

    def _generate(
        self, body: Fields, is_cancelled: Callable[[], bool], sentences: int
    ) -> ParsedReply | Failure:
        """It runs in a thread, since llama.cpp swallows a Ctrl-C that arrives in its callback."""
        chunks, stopping = list[Fields](), Event()

        def take(chunk: Fields) -> bool:
            chunks.append(chunk)
            if sentences and (whole := _ended_after(sentences, chunks)):
                chunks[:] = [whole]
                return True
            return self._closing or stopping.is_set() or is_cancelled()

        streamed = body | {"stream": True, "return_progress": True, "timings_per_token": True}
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(self._server.handle_completions, streamed, take).result()
            finally:
                stopping.set()
        return _reply_in(chunks, self._path.stem)


def _constrained(schema: Fields | None) -> Fields:
    return {"json_schema": schema | _FIXED_WHITESPACE} if schema else {}


def _ended_after(sentences: int, chunks: list[Fields]) -> Fields | None:
    """Return one last chunk that holds only so many sentences, once the model goes past them."""
    text = "".join(choice["text"] for chunk in chunks for choice in chunk.get("choices", ()))
    if not ((end := end_of_sentences(text, sentences)) and (counts := chunks[-1].get("timings"))):
        return None
    usage = {
        "prompt_tokens": counts["cache_n"] + counts["prompt_n"],
        "prompt_tokens_details": {"cached_tokens": counts["cache_n"]},
        "completion_tokens": counts["predicted_n"],
    }
    choice = {"index": 0, "text": text[:end], "finish_reason": "stop"}
    return chunks[-1] | {"choices": [choice], "usage": usage}


def _reply_in(chunks: list[Fields], served: str) -> ParsedReply | Failure:
    """Return the reply in a text completion's chunks, read as those of a chat completion."""
    last = chunks[-1] if chunks else {}
    as_chat = (
        {"choices": [choice | {"delta": {"content": choice["text"]}}]}
        for chunk in chunks
        for choice in chunk.get("choices", ())
    )
    response = OPENAI_CHAT.assemble(as_chat) | {"model": served, "usage": last.get("usage")}
    if "usage" in last and (reply := OPENAI_CHAT.read(response)):
        return reply
    error = last.get("error", last)
    reason = _REASONS.get(error.get("type"), "server")
    return Failure(reason, str(error.get("message", "the reply broke off")), Usage())
