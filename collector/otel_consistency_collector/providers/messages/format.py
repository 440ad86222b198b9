"""Reads the requests and replies of Anthropic Messages."""

from ...model import Decision, Json, ToolCall, Usage
from ..shapes import content_text, count, json_text, qualified, string, table, tables, with_text
from ..turn import Turn, tool_result
from . import thinking

_TOOLS_IN_A_SET = 4


def decisions(response: Json) -> list[Decision | None]:
    content, reason = response.get("content"), response.get("stop_reason")
    if not isinstance(content, list | str):
        return []
    text, calls = content_text(content, ""), tool_calls(content)
    if reason == "schema_enforcement_failed":  # The faulty call or text is left out.
        return [Decision.malformed(text)]
    finished = reason in ("end_turn", "stop_sequence", "refusal")
    if reason in ("pause_turn", "compaction", "server_timeout") or not (text or calls or finished):
        return [None]
    cut_off = reason in ("max_tokens", "model_context_window_exceeded")
    return [Decision(text, calls, reason == "refusal", cut_off)]


def tool_calls(content: object) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(qualified(block.get("toolset_name"), block.get("name")), json_text(block.get("input")))
        for block in tables(content)
        if block.get("type") == "tool_use"
    )


def usage(response: Json) -> Usage:
    reported = table(response.get("usage"))
    # What a compaction used is only among the iterations.
    return sum(map(_usage, tables(reported.get("iterations")) or [reported]), Usage())


def _usage(reported: Json) -> Usage:
    read, written = (count(reported.get(f"cache_{kind}_input_tokens")) for kind in ("read", "creation"))
    return Usage(
        count(reported.get("input_tokens")) + read + written,
        count(reported.get("output_tokens")),
        cache_read_tokens=read,
        cache_write_tokens=written,
        hour_cache_write_tokens=count(table(reported.get("cache_creation")).get("ephemeral_1h_input_tokens")),
    )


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
    if thinking.is_bound(body):
        return thinking.with_closing_system_text(body, text)
    return {**body, "system": with_text(body.get("system"), text)}


def with_system_prompt(body: Json, text: str) -> Json:
    return {**body, "system": text}


def built_in_tools(body: Json) -> int:
    """A toolset counts as several."""
    kinds = (string(tool.get("type")) for tool in tables(body.get("tools")) if "input_schema" not in tool)
    return sum(_TOOLS_IN_A_SET if "toolset" in kind else 1 for kind in kinds)
