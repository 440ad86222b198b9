"""Reads the requests and replies of OpenAI Responses."""

from collections.abc import Iterator

from ...model import Decision, Json, ToolCall, Usage
from ..chat.format import last_of_system_prompt, opened_with
from ..safety import names
from ..shapes import content_text, count, json_text, qualified, string, table, tables, with_text
from ..turn import Turn, tool_result

# Calls that the agent itself carries out, and their results.
CALLS = names(
    """
    function_call custom_tool_call computer_call local_shell_call shell_call apply_patch_call tool_search_call
    """
)
RESULTS = frozenset(f"{call}_output" for call in CALLS) | {"tool_search_output"}
_ARGUMENT_FIELDS = ("arguments", "input", "action", "actions", "operation")


def decisions(response: Json) -> list[Decision | None]:
    if not isinstance(response.get("output"), list):
        return []
    status = response.get("status") or "completed"
    reason = table(response.get("incomplete_details")).get("reason")
    if status not in ("completed", "incomplete") or reason == "content_filter":
        return [None]
    items = tables(response["output"])
    said = _said([item for item in items if item.get("type", "message") == "message"])
    text = "".join(content_text(content, "") for content in said)
    calls = tuple(_call(item) for item in items if string(item.get("type")) in CALLS)
    refused = any(part.get("type") == "refusal" for content in said for part in tables(content))
    if text or calls or (said and status == "completed"):
        return [Decision(text, calls, refused, status == "incomplete")]
    return [None]


def _said(messages: list[Json]) -> list[object]:
    """The content of one reply's messages. Commentary counts only where there is nothing else."""
    answers = [message for message in messages if message.get("phase") != "commentary"]
    return [message.get("content") for message in answers or messages]


def _call(item: Json) -> ToolCall:
    arguments = next((item[field] for field in _ARGUMENT_FIELDS if item.get(field) is not None), None)
    return ToolCall(qualified(item.get("namespace"), _name(item)), json_text(arguments))


def _name(call: Json) -> str:
    return string(call.get("name")) or string(call["type"]).removesuffix("_call")


def usage(response: Json) -> Usage:
    reported = table(response.get("usage"))
    details = table(reported.get("input_tokens_details"))
    return Usage(
        count(reported.get("input_tokens")),
        count(reported.get("output_tokens")),
        cache_read_tokens=count(details.get("cached_tokens")),
        cache_write_tokens=count(details.get("cache_write_tokens")),
        flex=response.get("service_tier") == "flex",
    )


def _items(body: Json) -> list[Json]:
    given = body.get("input")
    return [{"role": "user", "content": given}] if isinstance(given, str) else tables(given)


def turns(body: Json) -> list[Turn]:
    found = [Turn("system", content_text(body["instructions"]))] if body.get("instructions") else []
    called: dict[str, str] = {}
    messages: list[Json] = []  # Of the latest reply.
    for item in _items(body):
        kind, role = string(item.get("type")), item.get("role")
        if messages and found[-1].role != "assistant":
            messages = []
        if kind in CALLS:
            called[string(item.get("call_id"))] = _name(item)
            _extend_reply(found, messages, (_call(item),))
        elif kind in RESULTS:
            output, name = item.get("output"), called.get(string(item.get("call_id")), "")
            text = content_text([output] if isinstance(output, dict) and "type" in output else output)
            found.append(tool_result(name, text, item.get("status") == "failed"))
        elif role == "assistant":
            messages.append(item)
            _extend_reply(found, messages, ())
        elif "content" in item and role:
            is_system = role in ("system", "developer")
            found.append(Turn("system" if is_system else "user", content_text(item["content"])))
    return found


def _extend_reply(found: list[Turn], messages: list[Json], calls: tuple[ToolCall, ...]) -> None:
    """One reply comes back as several items in a row."""
    so_far = found.pop() if found and found[-1].role == "assistant" else Turn("assistant")
    text = "".join(content_text(content, "") for content in _said(messages))
    found.append(Turn("assistant", text, so_far.tool_calls + calls))


def tools(body: Json) -> dict[str, Json]:
    declared = (pair for holder in (body, *_items(body)) for pair in _tools_of(holder))
    return {name: table(tool.get("parameters")) for name, tool in declared if name}


def _tools_of(holder: Json) -> Iterator[tuple[str, Json]]:
    for tool in tables(holder.get("tools")):
        if tool.get("type") == "namespace":
            for member in tables(tool.get("tools")):
                yield qualified(tool.get("name"), member.get("name")), member
        else:
            yield string(tool.get("name")), tool


def names_held_input(body: Json) -> bool:
    """Reasoning that comes without its content is looked up by id."""
    reasoning = (item for item in _items(body) if item.get("type") == "reasoning" and item.get("id"))
    is_held = any(not (item.get("encrypted_content") or item.get("content")) for item in reasoning)
    return is_held or bool(body.get("previous_response_id"))


def with_system_text(body: Json, text: str) -> Json:
    items = _items(body)
    last = last_of_system_prompt(items)
    if last < 0:
        return {**body, "instructions": with_text(body.get("instructions"), text)}
    items[last] = {**items[last], "content": with_text(items[last].get("content"), text, "input_text")}
    return {**body, "input": items}


def with_system_prompt(body: Json, text: str) -> Json:
    items = _items(body)
    last = last_of_system_prompt(items)
    if last < 0:
        return {**body, "instructions": text}
    if body.get("instructions"):
        return {**body, "instructions": text, "input": items[last + 1 :]}
    return {**body, "input": opened_with(items, text)}
