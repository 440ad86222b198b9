"""OpenAI Responses."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

from .api import (
    AFTER_ASSISTANT,
    AFTER_USER,
    START,
    Json,
    Summary,
    after_tools,
    extended,
    field,
    listed,
    with_last_system_message_extended,
)

NAME = "openai.responses"
HISTORY = "input"
SETTINGS = ""
INLINE_TOOLS: tuple[bytes, ...] = (b"additional_tools", b"tool_search_output")

# Where the provider holds the history, a result's tool is named only in an earlier response.
_recent_tools: OrderedDict[str, str] = OrderedDict()
_MAX_RECENT_TOOLS = 4096


def history(body: Json) -> Sequence[Any]:
    given = body.get(HISTORY)
    return [{"role": "user", "content": given}] if isinstance(given, str) else listed(given)


def site(body: Json) -> str:
    results: list[Any] = []
    tools: dict[Any, str] = {}
    user_spoke_last, has_reply = isinstance(body.get(HISTORY), str), False
    for item in reversed(listed(body.get(HISTORY))):
        kind = field(item, "type") or "message"
        if _is_reply(item):
            has_reply = True
            tools[field(item, "call_id")] = _tool_name(item)
            if all(call_id in tools for call_id in results):
                break
        elif has_reply:
            continue
        elif kind.endswith("_output") and not user_spoke_last:
            results.append(field(item, "call_id"))
        elif field(item, "role") == "user" and not results:
            user_spoke_last = True
    if results:
        return after_tools(tools.get(call_id) or _recent_tools.get(call_id) for call_id in results)
    if not has_reply and not body.get("previous_response_id"):
        return START
    return AFTER_USER if user_spoke_last else AFTER_ASSISTANT


def _is_reply(item: Any) -> bool:
    kind = field(item, "type") or ""
    return field(item, "role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def _tool_name(item: Any) -> str:
    return str(field(item, "name") or (field(item, "type") or "").removesuffix("_call"))


def conversation(body: Json) -> str | None:
    held = body.get("conversation")
    return held if isinstance(held, str) else field(held, "id")


def first_call_id(history: Sequence[Any]) -> str | None:
    has_reply = False
    for item in history:
        if not _is_reply(item):
            if has_reply:
                break
        elif call_id := field(item, "call_id"):
            return str(call_id)
        else:
            has_reply = True
    return None


def as_history(response: Json) -> Sequence[Any]:
    return listed(response.get("output"))


def with_system_text(body: Json, text: str) -> Json:
    if changed := with_last_system_message_extended(listed(body.get(HISTORY)), text, "input_text"):
        return {HISTORY: changed}
    return {"instructions": extended(body.get("instructions"), text, "input_text")}


def summarise(response: Json) -> Summary:
    calls = [item for item in as_history(response) if item.get("call_id")]
    for call in calls:
        _recent_tools[call["call_id"]] = _tool_name(call)
        if len(_recent_tools) > _MAX_RECENT_TOOLS:
            _recent_tools.popitem(last=False)
    reasons = []
    if response.get("status") == "incomplete":
        reasons = [field(response.get("incomplete_details"), "reason") or "incomplete"]
    elif response.get("status") in ("completed", None) and "output" in response:
        reasons = ["tool_calls" if calls else "stop"]
    usage = response.get("usage") or {}
    return reasons, usage.get("input_tokens"), usage.get("output_tokens")


def assemble(events: Sequence[Json]) -> Json:
    response: Json = {}
    items = []
    for event in events:
        if isinstance(event.get("response"), dict):
            response = event["response"]
        elif event.get("type") == "response.output_item.done":
            items.append(event["item"])
        elif event.get("type") == "error" or event.get("error"):
            response["error"] = event.get("error") or event
    # The last event holds the whole response, though some servers leave out the items already sent.
    return response | {"output": items} if items and not response.get("output") else response
