"""Reads the requests and replies of Converse. A block is an object with one field, which names its kind."""

from ...model import Decision, Json, ToolCall, Usage
from ..errors import is_malformed
from ..messages import thinking as claudes_thinking
from ..shapes import content_text, count, json_text, string, table, tables
from ..thinking import Thinking, of_request
from ..turn import Turn, tool_result

_MEDIA = ("image", "document", "video", "audio")


def decisions(response: Json) -> list[Decision | None]:
    reason, output = response.get("stopReason"), response.get("output")
    if not isinstance(output, dict):
        return []
    blocks = tables(table(output.get("message")).get("content"))
    text, calls = _text(blocks), _calls(blocks)
    if is_malformed(string(reason)):
        return [Decision.malformed(text)]
    # A guardrail's answer is the one that the agent gets, so it is a refusal.
    refused = reason in ("guardrail_intervened", "refusal")
    if reason == "content_filtered" or not (
        text or calls or refused or reason in ("end_turn", "stop_sequence")
    ):
        return [None]
    return [Decision(text, calls, refused, reason in ("max_tokens", "model_context_window_exceeded"))]


def _text(blocks: list[Json], separator: str = "") -> str:
    shown: list[object] = []
    for block in blocks:
        if "text" in block or "json" in block:
            shown.append(json_text(block.get("text", block.get("json"))))
        elif "guardContent" in block:
            shown.append(table(table(block["guardContent"]).get("text")).get("text"))
        elif cited := block.get("citationsContent") or block.get("searchResult"):
            shown += [part.get("text") for part in tables(table(cited).get("content"))]
        else:
            shown += [{"type": kind, "source": block[kind]} for kind in _MEDIA if kind in block]
    return content_text(shown, separator)


def _uses(blocks: list[Json]) -> list[Json]:
    return [table(block["toolUse"]) for block in blocks if "toolUse" in block]


def _calls(blocks: list[Json]) -> tuple[ToolCall, ...]:
    return tuple(ToolCall(string(use.get("name")), json_text(use.get("input"))) for use in _uses(blocks))


def usage(response: Json) -> Usage:
    reported = table(response.get("usage"))
    read, written = (  # The second name is Nova's, through Invoke.
        count(reported.get(f"cache{kind}InputTokens") or reported.get(f"cache{kind}InputTokenCount"))
        for kind in ("Read", "Write")
    )
    for_an_hour = (each for each in tables(reported.get("cacheDetails")) if each.get("ttl") == "1h")
    return Usage(
        count(reported.get("inputTokens")) + read + written,
        count(reported.get("outputTokens")),
        cache_read_tokens=read,
        cache_write_tokens=written,
        hour_cache_write_tokens=sum(count(each.get("inputTokens")) for each in for_an_hour),
        flex=table(response.get("serviceTier")).get("type") == "flex",
    )


def turns(body: Json) -> list[Turn]:
    found = [Turn("system", _text(tables(body["system"]), "\n"))] if body.get("system") else []
    called: dict[str, str] = {}
    for message in tables(body.get("messages")):
        role, blocks = message.get("role"), tables(message.get("content"))
        if role == "assistant":
            called |= {string(use.get("toolUseId")): string(use.get("name")) for use in _uses(blocks)}
            found.append(Turn("assistant", _text(blocks), _calls(blocks)))
            continue
        results = [table(block["toolResult"]) for block in blocks if "toolResult" in block]
        for result in results:
            name, text = (
                called.get(string(result.get("toolUseId")), ""),
                _text(tables(result.get("content")), "\n"),
            )
            found.append(tool_result(name, text, result.get("status") == "error"))
        if (text := _text(blocks, "\n")) or not results:
            found.append(Turn("system" if role == "system" else "user", text))
    return found


def tools(body: Json) -> dict[str, Json]:
    specs = (table(tool.get("toolSpec")) for tool in tables(table(body.get("toolConfig")).get("tools")))
    return {
        name: table(table(spec.get("inputSchema")).get("json"))
        for spec in specs
        if (name := string(spec.get("name")))
    }


def built_in_tools(body: Json) -> int:
    """Claude's computer, editor and shell tools are declared among the model's own fields."""
    return len(tables(table(body.get("additionalModelRequestFields")).get("tools")))


def with_system_text(body: Json, text: str) -> Json:
    return {**body, "system": [*tables(body.get("system")), {"text": text}]}


def with_system_prompt(body: Json, text: str) -> Json:
    return {**body, "system": [{"text": text}]}


def thinking(body: Json) -> Thinking:
    extra = table(body.get("additionalModelRequestFields"))
    found = of_request({"thinking": extra.get("reasoning_config"), **extra, "model": body.get("model")})
    return Thinking(found.is_on or bool(extra.get("reasoningConfig")), found.budget)


def after_redaction(body: Json, original: Json | None) -> Json:
    """Claude's rule for signed thinking, applied to these blocks as Messages would name them."""
    before = _as_messages(body)
    after = claudes_thinking.after_redaction(before, original and _as_messages(original))
    if after is before:
        return body
    kept = [{**each, "content": [block["was"] for block in each["content"]]} for each in after["messages"]]
    return {**body, "messages": kept}


def _as_messages(body: Json) -> Json:
    def blocks(message: Json) -> list[Json]:
        content = tables(message.get("content"))
        return [{"type": "thinking" if "reasoningContent" in each else "", "was": each} for each in content]

    messages = [{**message, "content": blocks(message)} for message in tables(body.get("messages"))]
    extra = table(body.get("additionalModelRequestFields"))
    return {**extra, **body, "tools": body.get("toolConfig"), "messages": messages}
