"""Finds what a message holds where we don't look. Taken for empty, such messages would all be alike."""

import re

from ....model import Json
from ....providers.shapes import string, table, tables

_READ = {"role", "content", "tool_calls", "function_call", "refusal", "audio", "tool_call_id"}
# Fields that are about a message, and are no part of what it says.
_ABOUT = re.compile(
    r"""(?:^|_)(?:ids?|name|type|object|model|agent|source|status|reason|sequence|time|timestamp|at|usage
    |metadata|meta|extra|details|tags|annotations|logprobs|artifact|reasoning|thinking|thought|signature
    |fingerprint|control|specific|requestor|channel|phase)(?:_|$)""",
    re.VERBOSE,
)
_CALL_FIELD = re.compile(r"(?i)(?:tool|function)s?_?(?:call|use|invocation|request)(?:s|_?chunks)?|calls")
_CALL_PART = re.compile(r"(?i)call|tool|function")
_FIX = "Write it in OpenAI's, Anthropic's or LangChain's style"


def unread_part(message: Json) -> str:
    """Says what a message with its calls listed holds that would be overlooked, with the fix. Else empty."""
    content = message.get("content")
    others = [
        name
        for name, value in message.items()
        if name not in _READ and value and type(value) in (str, list, dict)
    ]
    has_calls = message.get("tool_calls") or message.get("function_call")
    names = [] if has_calls else [name for name in others if _CALL_FIELD.fullmatch(name)]
    said = content or has_calls or message.get("refusal") or message.get("audio")
    is_reply = message.get("role", "assistant") == "assistant"
    if not said and (is_reply or content is None):
        names += [name for name in others if not _ABOUT.search(name) or _has_calls(message[name])]
    blocks = tables([content] if type(content) is dict else content)
    if message.get("role") not in ("tool", "function"):  # A tool may return any JSON.
        names += filter(None, map(_unread_text, blocks))
    if is_reply:
        beside = [] if has_calls else tables(message.get("parts"))  # Some write only the text in `content`.
        names += filter(None, map(_unread_block, [*blocks, *beside]))
    return f"it holds `{names[0][:40]}`. {_FIX}" if names else ""


def _has_calls(field: object) -> bool:
    return any(_CALL_FIELD.fullmatch(name) and tables(value) for name, value in table(field).items())


def _unread_text(block: Json) -> str:
    """The name under which a block has its text, or a tool's result, in a style that we don't know."""
    if block.get("type") == "text" and "text" not in block:
        return next((name for name in block if name != "type" and block[name]), "")
    return next((name for name in ("toolResult", "functionResponse") if name in block), "")


def _unread_block(block: Json) -> str:
    """The name of a call in a style that we don't know. A tool that the provider ran is no decision."""
    if "type" not in block:
        return next((name for name in block if _CALL_FIELD.fullmatch(name)), "")
    kind = string(block["type"])
    is_hosted = kind.startswith(("server_", "mcp_")) or kind.endswith(("_tool_result", "_search_call"))
    return kind if _CALL_PART.search(kind) and not is_hosted else ""
