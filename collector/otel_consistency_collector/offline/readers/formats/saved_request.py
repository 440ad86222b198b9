"""The body of a request to any provider API, alone or beside its answer, as logs and batch files hold it."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from .... import providers
from ....model import Json, Skip
from ....providers.parsing import parse_or_none
from ....providers.shapes import string, table
from ..request_bodies import request_of
from . import message_list
from .format import Format, SavedRequest, SavedRun
from .shapes import at, holds, items, number

_BODIES = (
    "request",
    "body",
    "request_body",
    "requestBody",
    "params",
    "kwargs",
    "payload",
    "input",
    "modelInput",
)
_ANSWERS = (
    "response",
    "response_body",
    "responseBody",
    "completion",
    "answer",
    "reply",
    "output",
    "result",
    "modelOutput",
)
_OF_A_LOG = {
    *("id", "custom_id", "request_id", "timestamp", "time", "ts", "created", "created_at", "url", "method"),
    *("status", "status_code", "latency", "latency_ms", "duration", "duration_ms", "usage", "cost", "error"),
    *_ANSWERS,
    *message_list.ABOUT_A_RUN,
}
_BESIDE_A_PROMPT = {"modelId", "options", "keep_alive", "think", "raw"}  # Bedrock's and Ollama's.
_MODEL_IN_URL = re.compile(r"/models?/([^/]+?)(?::\w*[gG]enerateContent|:\w*[rR]awPredict|/converse|/invoke)")
_EVENTS = re.compile(r"\s*(?:event: ?\S+\s+)?data: ?\{")
_WHOLE_ONLY = "Each request is replayed whole. The replies in its history are sent, and not scored."


def _unwrapped(value: Any, names: tuple[str, ...]) -> Any:
    """The first of these fields, which may be JSON as text, or an HTTP message around its body."""
    for found in map(table(value).get, names):
        found = parse_or_none(found) or found
        body = at(found, "body")
        if found := parse_or_none(body) or body or found:
            return found
    return None


def _body(record: Json) -> Json | None:
    for name in _BODIES:
        body = _unwrapped(record, (name,))
        if isinstance(body, dict) and not message_list.messages_of(record) and _has_history(body):
            return body
    if not _has_history(record):
        return None
    body = {name: value for name, value in record.items() if name not in _OF_A_LOG}
    if message_list.messages_of(record) is None:
        return body
    # A run is saved under `messages` too. A request awaits its reply, and has only its API's fields.
    is_answered = message_list.ends_unanswered(record) and _unwrapped(record, _ANSWERS[:4])
    is_plain = record.keys() & {"model", "modelId"} and not record.keys() & {"id", *_ANSWERS[4:]}
    is_clear = is_plain or not message_list.replies_of(record)
    if not (is_answered or (is_clear and message_list.may_be_request(record))):
        return None
    request = request_of(body)
    return body if request and providers.check(request) not in (Skip.UNSAFE_FIELD, Skip.MALFORMED) else None


def _has_history(body: Json) -> bool:
    """`input` and `prompt` are common words, so a body that has them needs another mark."""
    model = string(body.get("model") or body.get("modelId"))
    if body.get("prompt") and body.keys() & _BESIDE_A_PROMPT:
        return bool(model)
    if isinstance(body.get("input"), str | list) and model and "embed" not in model:
        return True
    fields = {spec.history_field for spec in providers.SPECS.values()} - {"input", "prompt"}
    return any(isinstance(body.get(field), list) for field in fields)


def _recognises(record: Json) -> bool:
    return _body(record) is not None or holds(record.get("requests"), _body)


def _runs(record: Json) -> Iterator[SavedRun]:
    """Of one request, or of the body that creates a batch of Anthropic's."""
    if body := _body(record):
        yield _run(record, body)
        return
    for position, each in enumerate(map(table, items(record["requests"])), 1):
        yield _run({"request_id": f"request {position}"} | each, _body(each) or {})


def _answer(record: Json) -> Any:
    """None for text that is not what the model said: an error page, or the events of a stream."""
    answer = _unwrapped(record, _ANSWERS)
    statuses = (
        at(each, name) for each in (record, record.get("response")) for name in ("status", "status_code")
    )
    failed = any((number(status) or 0) >= 400 for status in statuses)
    return None if failed or _EVENTS.match(string(answer)) else answer


def _run(record: Json, body: Json) -> SavedRun:
    if not body.keys() & {"model", "modelId"}:  # Gemini and Bedrock take it in the URL.
        in_url = _MODEL_IN_URL.search(string(record.get("url") or at(record, "request", "url")))
        body = {
            "model": record.get("model") or record.get("modelId") or (in_url and unquote(in_url[1]))
        } | body
    fields = {"id": record.get("custom_id") or record.get("request_id") or record.get("recordId")} | record
    has_replies = bool(message_list.replies_of(body))
    return SavedRun(fields, [SavedRequest(body, _answer(record))], [_WHOLE_ONLY] * has_replies)


FORMAT = Format(name="saved requests", recognises=_recognises, long_lists=("requests",), runs=_runs)
