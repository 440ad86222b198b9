"""Ready-made sets of candidates, as `score` reads them."""

import math
from dataclasses import dataclass, replace
from typing import Any

from .. import providers
from ..model import Api, Decision, InputError, Json, Request
from ..providers.shapes import table
from .readers.messages import langchain, with_calls_listed
from .readers.unknown import looks_like, what_is_read

MAX_CANDIDATES = 1000

_MESSAGE_FIELDS = {"role", "content", "tool_calls", "function_call", "refusal"}
_THOUGHTS = ("reasoning_content", "reasoning", "thinking")


@dataclass(frozen=True, slots=True)
class CandidateSet:
    id: str | int | float | None
    candidates: tuple[Decision | None, ...]  # None for a reply that is no decision, such as an error.
    tools: dict[str, Json]
    question: str = ""


def candidate_set(saved: Any, default_id: int | None) -> CandidateSet:
    """Raises InputError, naming what is wrong with the record."""
    if not isinstance(saved, dict) or not isinstance(saved.get("candidates"), list):
        cause = f"it has no list of `candidates`: {looks_like(saved, 'score')}."
        raise InputError(f"{cause} {what_is_read('score')}")
    candidates = saved["candidates"]
    if len(candidates) > MAX_CANDIDATES:
        raise InputError(f"it has over {MAX_CANDIDATES} candidates. Keep fewer.")
    reasons = saved.get("finish_reasons") or [None] * len(candidates)
    if not isinstance(reasons, list) or len(reasons) != len(candidates):
        raise InputError("`finish_reasons` must list one reason for each candidate.")
    given_id = saved.get("id", default_id)
    if isinstance(given_id, dict | list) or (isinstance(given_id, float) and not math.isfinite(given_id)):
        raise InputError("its `id` must be text or a number.")
    if not isinstance(question := saved.get("question"), str | None):
        raise InputError("its `question` must be text: the user's message.")
    decisions = (
        _decision(number, *pair) for number, pair in enumerate(zip(candidates, reasons, strict=True), 1)
    )
    return CandidateSet(given_id, tuple(decisions), _schemas(saved.get("tools") or []), question or "")


def _decision(number: int, candidate: Any, reason: Any) -> Decision | None:
    """From a message, its text alone, a choice or a whole response."""
    if isinstance(candidate, str):
        candidate = {"content": candidate}
    candidate = langchain.unwrapped(candidate)
    if candidate is None or (isinstance(candidate, dict) and candidate.get("error")):
        return None
    if not _is_answer(candidate):
        raise InputError(
            f"candidate {number} is not an assistant message. Give it `content` or `tool_calls`."
        )
    if "choices" in candidate:
        if len(candidate["choices"]) > 1:
            raise InputError(f"candidate {number} holds several choices. Give each as a candidate.")
        for choice in candidate["choices"]:
            _read(number, table(choice["message"]))
        return providers.decision(Api.CHAT, candidate)
    if "output" in candidate and "content" not in candidate:
        return providers.decision(Api.RESPONSES, candidate)
    message = candidate.get("message", candidate)
    reason = candidate.get("finish_reason") or candidate.get("stop_reason") or reason
    if not isinstance(message, dict) or reason in ("content_filter", "error"):
        return None
    decision = _read(number, message)
    if decision is None:
        return None
    if reason in ("length", "max_tokens"):
        return replace(decision, cut_off=True) if decision.text or decision.tool_calls else None
    return replace(decision, refusal=True) if reason == "refusal" else decision


def _read(number: int, saved: Json) -> Decision | None:
    """None for a reply in which the model only thought."""
    try:
        message = with_calls_listed(saved)
    except InputError as error:
        raise InputError(f"candidate {number} can't be read: {error}.") from None
    decision = providers.message_decision(message)
    thought = message.get("content") or any(map(message.get, _THOUGHTS))
    return None if thought and decision == Decision() else decision


def _is_answer(candidate: Any) -> bool:
    match candidate:
        case {"choices": choices}:
            return isinstance(choices, list) and all(isinstance(c, dict) and "message" in c for c in choices)
        case {"message": message}:
            return isinstance(message, dict | None)
        case {"output": output} if "content" not in candidate:
            return isinstance(output, list)
    return isinstance(candidate, dict) and bool(candidate.keys() & _MESSAGE_FIELDS)


def _schemas(tools: Any) -> dict[str, Json]:
    """From a request's `tools` in any API's style, or from a table of name and schema."""
    if isinstance(tools, dict) and all(isinstance(schema, dict) for schema in tools.values()):
        return tools
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        raise InputError("`tools` must be a list of tool definitions, as in a request.")
    anthropic = [tool for tool in tools if "input_schema" in tool]
    return providers.tools(Request(Api.CHAT, {"tools": tools})) | providers.tools(
        Request(Api.MESSAGES, {"tools": anthropic})
    )
