"""Reads the requests and replies of Chat Completions."""

from ...model import Decision, Json, ToolCall, Usage
from ..errors import is_malformed, rejected_output
from ..messages import thinking
from ..shapes import content_text, count, json_text, string, table, tables, with_text
from ..turn import Turn, tool_result

_SYSTEM_ROLES = ("system", "developer")
# Beside OpenAI's own: OpenRouter's, vLLM's and DeepSeek's.
_BROKEN_OFF = ("content_filter", "error", "abort", "insufficient_system_resource")


def decisions(response: Json) -> list[Decision | None]:
    return [_choice(choice) for choice in tables(response.get("choices"))]


def _choice(choice: Json) -> Decision | None:
    message, reason = choice.get("message"), choice.get("finish_reason")
    if _is_rejected(choice):
        return Decision.malformed(_said(table(message)))
    if not isinstance(message, dict) or choice.get("error") or reason in _BROKEN_OFF:
        return None
    decision = message_decision(message, cut_off=reason == "length")
    return decision if decision.text or decision.tool_calls or reason == "stop" else None


def _is_rejected(choice: Json) -> bool:
    """A router passes on its provider's reason, in `native_finish_reason` where it has one of its own."""
    reasons = (string(choice.get(name)) for name in ("finish_reason", "native_finish_reason"))
    return any(map(is_malformed, reasons)) or bool(choice.get("error") and rejected_output(choice))


def message_decision(message: Json, cut_off: bool = False) -> Decision:
    content = message.get("content")
    refused = bool(message.get("refusal")) or any(part.get("type") == "refusal" for part in tables(content))
    calls = tuple(call for _, call in _calls(message))
    return Decision(_said(message), calls, refused, cut_off)


def _said(message: Json) -> str:
    return (
        content_text(message.get("content"), "")
        or string(message.get("refusal"))
        or string(table(message.get("audio")).get("transcript"))
    )


def _calls(message: Json) -> list[tuple[str, ToolCall]]:
    """Each call with its id."""
    calls = []
    for call in tables(message.get("tool_calls") or [message.get("function_call")]):
        inner = table(call.get("function") or call.get("custom") or call)
        arguments = inner["arguments"] if "arguments" in inner else inner.get("input", inner.get("args"))
        calls.append((string(call.get("id")), ToolCall(string(inner.get("name")), json_text(arguments))))
    return calls


def usage(response: Json) -> Usage:
    reported = table(response.get("usage"))
    prompt = count(reported.get("prompt_tokens"))
    # Some servers leave reasoning out of `completion_tokens`, and still bill it.
    output = max(count(reported.get("completion_tokens")), count(reported.get("total_tokens")) - prompt)
    details = table(reported.get("prompt_tokens_details"))
    return Usage(
        prompt,
        output,
        cache_read_tokens=count(details.get("cached_tokens") or reported.get("prompt_cache_hit_tokens")),
        cache_write_tokens=count(
            details.get("cache_write_tokens") or reported.get("cache_creation_input_tokens")
        ),
        flex=response.get("service_tier") == "flex",
    )


def turns(body: Json) -> list[Turn]:
    found = []
    called: dict[str, str] = {}
    for message in tables(body.get("messages")):
        role, content = message.get("role"), message.get("content")
        if len(message) == 2 and type(content) is str and role in ("user", "assistant"):  # Most are.
            found.append(Turn(role, content))
            continue
        if role == "assistant":
            calls = []
            for call_id, call in _calls(message):
                called[call_id] = call.name
                calls.append(call)
            found.append(Turn("assistant", _said(message), tuple(calls)))
            continue
        text = content if type(content) is str else content_text(content)
        if role in ("tool", "function"):
            name = called.get(string(message.get("tool_call_id"))) or string(message.get("name"))
            found.append(tool_result(name, text, message.get("is_error") is True))
        else:
            found.append(Turn("system" if role in _SYSTEM_ROLES else "user", text))
    return found


def tools(body: Json) -> dict[str, Json]:
    declared = tables(body.get("tools")) + tables(body.get("functions"))
    inner = (table(tool.get("function") or tool.get("custom") or tool) for tool in declared)
    return {name: table(tool.get("parameters")) for tool in inner if (name := string(tool.get("name")))}


def with_system_text(body: Json, text: str) -> Json:
    if thinking.is_bound(body):  # Claude, behind a gateway.
        return thinking.with_closing_system_text(body, text)
    messages = tables(body.get("messages"))
    last = last_of_system_prompt(messages)
    if last < 0:
        return {**body, "messages": [{"role": "system", "content": text}, *messages]}
    messages[last] = {**messages[last], "content": with_text(messages[last].get("content"), text)}
    return {**body, "messages": messages}


def with_system_prompt(body: Json, text: str) -> Json:
    return {**body, "messages": opened_with(tables(body.get("messages")), text)}


def opened_with(messages: list[Json], text: str) -> list[Json]:
    """A history with one system message in place of those that open it, in the role that they had."""
    last = last_of_system_prompt(messages)
    role = messages[0]["role"] if last >= 0 else "system"
    return [{"role": role, "content": text}, *messages[last + 1 :]]


def last_of_system_prompt(messages: list[Json]) -> int:
    """The index of the last of the system messages that open a history, or -1."""
    others = (index for index, message in enumerate(messages) if message.get("role") not in _SYSTEM_ROLES)
    return next(others, len(messages)) - 1
