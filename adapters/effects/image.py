"""Asks an OpenAI-style images endpoint for one picture."""

import os
import re

import httpx2
import msgspec
from msgspec import Struct

from mindlog.adapters.effects.call import MAX_DATA_BYTES, EffectCall, EffectResult
from mindlog.adapters.models.http_errors import check_key, connection_failure
from mindlog.events import MindlogError

KEY_VARIABLE = "MINDLOG_IMAGES_KEY"

_MAX_BODY_BYTES = MAX_DATA_BYTES * 3 // 2
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"(?s)RIFF....WEBP",
}


class _Image(Struct):
    b64_json: bytes


class _Reply(Struct):
    data: list[_Image]


def run(call: EffectCall) -> EffectResult:
    try:
        body = _post(call)
    except httpx2.HTTPError as error:
        was_unsent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
        detail = connection_failure(error).detail
        return EffectResult(detail, outcome="failed" if was_unsent else "unknown")
    try:
        data = msgspec.json.decode(body, type=_Reply).data[0].b64_json
    except (msgspec.MsgspecError, IndexError) as error:
        raise MindlogError("the images endpoint sent no b64_json picture") from error
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, data):
            return EffectResult(data=data, media_type=media_type)
    raise MindlogError("the images endpoint sent something that is no PNG, JPEG or WebP")


def _request(call: EffectCall) -> dict[str, str]:
    """The GPT image models always send base64, and take no `response_format`."""
    request = {"prompt": call.text}
    if model := str(call.settings.get("images_model") or ""):
        request["model"] = model
    return request if "gpt-image" in model else request | {"response_format": "b64_json"}


def _post(call: EffectCall) -> bytes:
    if not (base := call.settings.get("images_url")):
        raise MindlogError("images_url is no longer set")
    key = os.environ.get(KEY_VARIABLE)
    check_key(key, KEY_VARIABLE)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with (
        httpx2.Client(base_url=str(base), headers=headers, timeout=call.seconds) as client,
        client.stream("POST", "images/generations", json=_request(call)) as response,
    ):
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > _MAX_BODY_BYTES:
                raise MindlogError("the images endpoint sent too large a reply")
    if not response.is_success:
        detail = body.decode(errors="replace")
        detail = detail.replace(key, "[key]") if key else detail
        raise MindlogError(f"the images endpoint answered HTTP {response.status_code} {detail}")
    return bytes(body)
