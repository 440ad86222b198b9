"""The allow-list of OpenAI Responses: the fields, tools and parts that a replay may send."""

from collections.abc import Collection

from ...model import Json, Skip
from ..safety import COMMON_FIELDS, Unsafe, check_fields, listed, names, parts
from ..shapes import table
from .format import CALLS, RESULTS

_FIELDS = COMMON_FIELDS | names(
    """
    input instructions max_output_tokens max_tool_calls parallel_tool_calls text include top_logprobs
    truncation moderation prompt_cache_key prompt_cache_options prompt_cache_retention
    context_management image
    """
)
_BARRED = {"conversation": Skip.SERVER_STATE, "prompt": Skip.SERVER_STATE, "plugins": Skip.HOSTED_TOOL}
_AGENTS_OWN_TOOLS = names("function custom namespace computer computer_use_preview local_shell apply_patch")
_ITEMS = CALLS | RESULTS | names("message reasoning compaction additional_tools")
_PARTS = names(
    """
    input_text output_text text refusal reasoning_text input_image input_file input_audio computer_screenshot
    """
)


def check(body: Json, allowed_fields: Collection[str]) -> None:
    _check_tools(body)
    if body.get("previous_response_id") and "previous_response_id" not in allowed_fields:
        raise Unsafe(Skip.SERVER_STATE)
    check_fields(body, _FIELDS, _BARRED, allowed_fields)
    if table(body.get("prompt_cache_options")).get("prewarm"):
        raise Unsafe(Skip.CACHE_WARMUP)
    if any(entry["type"] != "compaction" for entry in listed(body.get("context_management"))):
        raise Unsafe(Skip.UNSAFE_FIELD)
    if not isinstance(body["input"], str):
        for item in listed(body["input"]):
            _check_item(item)


def _check_tools(holder: Json) -> None:
    for tool in listed(holder.get("tools")):
        kind = tool.get("type")
        if not (
            kind in _AGENTS_OWN_TOOLS
            or (kind == "shell" and table(tool.get("environment")).get("type", "local") == "local")
            or (kind == "tool_search" and tool.get("execution") == "client")
        ):
            raise Unsafe(Skip.HOSTED_TOOL)
        if "tools" in tool:
            _check_tools(tool)


def _check_item(item: Json) -> None:
    kind = item.get("type") or ("message" if "role" in item else "item_reference")
    # It may stand for anything, such as the approval of a hosted tool's call. Held reasoning is only read.
    if kind == "item_reference":
        raise Unsafe(Skip.SERVER_STATE)
    if kind not in _ITEMS:
        hosted = kind.startswith("mcp_") or kind.endswith("_call")
        raise Unsafe(Skip.HOSTED_TOOL if hosted else Skip.UNSAFE_FIELD)
    if "tools" in item:
        _check_tools(item)
    content = item.get("content") if kind == "shell_call_output" else item.get("content", item.get("output"))
    for part in parts([content] if isinstance(content, dict) else content):
        if part.get("file_id"):
            raise Unsafe(Skip.SERVER_STATE)
        if part.get("type") not in _PARTS:
            raise Unsafe(Skip.UNSAFE_FIELD)
