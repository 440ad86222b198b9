"""The allow-list of Anthropic Messages: the fields, tools and parts that a replay may send."""

import re
from collections.abc import Collection

from ...model import Json, Skip
from ..safety import COMMON_FIELDS, Unsafe, check_fields, listed, names, parts
from ..shapes import table

_FIELDS = COMMON_FIELDS | names(
    """
    messages system max_tokens stop_sequences output_config output_format inference_geo speed
    context_management anthropic_version anthropic_beta
    """
)
_BARRED = {
    **dict.fromkeys(("mcp_servers", "container", "plugins", "web_search_options"), Skip.HOSTED_TOOL),
    **dict.fromkeys(("thread", "resumption", "fallback_credit_token", "compaction"), Skip.SERVER_STATE),
}
_AGENTS_OWN_TOOL = re.compile(
    r"custom|(?:bash|text_editor|computer|memory|wait|(?:browser|computer)_toolset)_\d{8}"
)
# They trim or summarise the request's own history.
_CONTEXT_EDIT = re.compile(r"(?:clear_tool_uses|clear_thinking|compact)_\d{8}")
_BLOCKS = names(
    """
    text image document search_result thinking redacted_thinking tool_use tool_result tool_reference
    tool_addition tool_removal browser_state compaction
    """
)


def check(body: Json, allowed_fields: Collection[str]) -> None:
    for tool in listed(body.get("tools")):
        _check_tool(tool)
    check_fields(body, _FIELDS, _BARRED, allowed_fields)
    if body.get("max_tokens") == 0:
        raise Unsafe(Skip.CACHE_WARMUP)
    for edit in listed((body.get("context_management") or {}).get("edits")):
        if not _CONTEXT_EDIT.fullmatch(edit["type"]):
            raise Unsafe(Skip.UNSAFE_FIELD)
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
        _check_blocks(block.get("tool_changes"))  # Of a compaction.
        _check_blocks(block.get("content", source.get("content")))


def _check_addition(added: Json) -> None:
    if added.get("type") != "tool_reference":  # That names an entry of `tools`, which is checked already.
        _check_tool(added.get("definition", added))
