"""Anthropic Messages."""

import re
from collections.abc import Collection

from ..model import Decision, Json, Skip, ToolCall, Usage
from .safety import COMMON_FIELDS, Unsafe, check_fields, listed, names, parts
from .shapes import content_text, count, json_text, string, table, tables, with_text
from .turn import Turn, tool_result

HISTORY = "messages"
PATH = "/messages"
CAP_FIELDS = ("max_tokens",)


def decisions(response: Json) -> list[Decision | None]:
    content, reason = response.get("content"), response.get("stop_reason")
    if not isinstance(content, list | str):
        return []
    text, calls = content_text(content, ""), tool_calls(content)
    finished = reason in ("end_turn", "stop_sequence", "refusal")
    if reason in ("pause_turn", "compaction") or not (text or calls or finished):
        return [None]
    cut_off = reason in ("max_tokens", "model_context_window_exceeded")
    return [Decision(text, calls, reason == "refusal", cut_off)]


def tool_calls(content: object) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(string(block.get("name")), json_text(block.get("input")))
        for block in tables(content)
        if block.get("type") == "tool_use"
    )


def usage(response: Json) -> Usage:
    reported = table(response.get("usage"))
    inputs = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return Usage(sum(count(reported.get(name)) for name in inputs), count(reported.get("output_tokens")))


def turns(body: Json) -> list[Turn]:
    found = [Turn("system", content_text(body["system"]))] if body.get("system") else []
    called: dict[str, str] = {}
    for message in tables(body.get("messages")):
        role, content = message.get("role"), message.get("content")
        blocks = tables(content)
        if role == "assistant":
            for block in blocks:
                if "id" in block:
                    called[string(block["id"])] = string(block.get("name"))
            found.append(Turn("assistant", content_text(content, ""), tool_calls(blocks)))
            continue
        others = []
        for block in blocks:
            if block.get("type") == "tool_result":
                name, text = called.get(string(block.get("tool_use_id")), ""), block.get("content")
                found.append(tool_result(name, content_text(text), block.get("is_error") is True))
            else:
                others.append(block)
        if others or not blocks:
            found.append(Turn("system" if role == "system" else "user", content_text(others or content)))
    return found


def tools(body: Json) -> dict[str, Json]:
    declared = tables(body.get("tools"))
    return {name: table(tool.get("input_schema")) for tool in declared if (name := string(tool.get("name")))}


def with_system_text(body: Json, text: str) -> Json:
    return {**body, "system": with_text(body.get("system"), text)}


_FIELDS = COMMON_FIELDS | names(
    "messages system max_tokens stop_sequences output_config output_format inference_geo speed"
)
_BARRED = {
    **dict.fromkeys(("mcp_servers", "container", "plugins", "web_search_options"), Skip.HOSTED_TOOL),
    **dict.fromkeys(("thread", "resumption", "fallback_credit_token", "compaction"), Skip.SERVER_STATE),
}
_AGENTS_OWN_TOOL = re.compile(r"custom|(?:bash|text_editor|computer|memory)_\d{8}")
_BLOCKS = names(
    """
    text image document search_result thinking redacted_thinking tool_use tool_result tool_reference
    tool_addition tool_removal
    """
)


def check(body: Json, allowed_fields: Collection[str]) -> None:
    for tool in listed(body.get("tools")):
        _check_tool(tool)
    check_fields(body, _FIELDS, _BARRED, allowed_fields)
    _check_blocks(body.get("system"))
    for message in listed(body["messages"]):
        if message["role"] not in ("user", "assistant", "system"):
            raise Unsafe(Skip.UNSAFE_FIELD)
        _check_blocks(message.get("content"))


def _check_tool(tool: Json) -> None:
    if not _AGENTS_OWN_TOOL.fullmatch(tool.get("type") or "custom"):
        raise Unsafe(Skip.HOSTED_TOOL)


def _check_blocks(content: object) -> None:
    for block in parts(content):
        kind = block["type"]
        if kind == "text":
            continue
        if kind not in _BLOCKS:
            hosted = kind.endswith(("_tool_use", "_tool_result")) or kind.startswith(("mcp_", "container_"))
            raise Unsafe(Skip.HOSTED_TOOL if hosted else Skip.UNSAFE_FIELD)
        source = table(block.get("source"))
        if source.get("type") == "file":
            raise Unsafe(Skip.SERVER_STATE)
        if kind == "tool_addition":
            _check_addition(block["tool"])
        _check_blocks(block.get("content", source.get("content")))


def _check_addition(added: Json) -> None:
    if added.get("type") != "tool_reference":  # That names an entry of `tools`, which is checked already.
        _check_tool(added.get("definition", added))
