"""Reads messages and their parts, in the providers' own shapes, which several libraries pass through."""

import mimetypes
from typing import Any

from ...model import IncompleteRequestError, Json, Skip
from ..parsing import dump
from ..shapes import string, table
from .transcript import Media, Message, Part, Reasoning, Text, ToolResult, ToolUse

HIDDEN = "__REDACTED__"  # What OpenInference puts in place of what it was told to hide.

# Signatures and reasoning in a reply of Chat Completions, which its provider needs back: Gemini's,
# DeepSeek's, OpenRouter's and LiteLLM's.
SENT_BACK = ("extra_content", "reasoning_content", "reasoning_details", "thinking_blocks")

_TEXTS = ("text", "input_text", "output_text")
_MEDIA = (
    "image",
    "image_url",
    "input_image",
    "file",
    "input_file",
    "document",
    "audio",
    "input_audio",
    "video",
)
# How a file begins, in base64. An SDK that is given bare bytes tells their type this way too.
_SIGNATURES = {
    "iVBORw0KGg": "image/png",
    "/9j/": "image/jpeg",
    "R0lGOD": "image/gif",
    "JVBERi": "application/pdf",
}
_THOUGHT_FIELDS = ("content", "text", "thinking", "reasoning")
_HOSTED = ("server_tool", "mcp_", "_tool_result", "web_search", "file_search", "code_interpreter", "approval")
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}


def role(name: str) -> str:
    return _ROLES.get(name.lower(), name.lower())


def sent_back(holder: Json) -> Json:
    """The fields of a Chat Completions reply, or of one of its calls, that must stay in the history."""
    kept = {name: holder[name] for name in SENT_BACK if holder.get(name) is not None}
    if signature := table(holder.get("provider_specific_fields")).get("thought_signature"):  # From LiteLLM.
        kept.setdefault("extra_content", {"google": {"thought_signature": signature}})
    return kept


def chat_message(message: Json) -> Message:
    """An OpenAI-style message, whose content may be in any provider's shape."""
    speaker, content = role(message["role"]), message.get("content")
    if speaker == "tool":
        return Message(speaker, [tool_result(message.get("tool_call_id"), content)])
    parts = parts_of(content or message.get("refusal"))
    known = {part.id for part in parts if isinstance(part, ToolUse)}
    for call in message.get("tool_calls") or ():
        function = call.get("function", call)
        if call.get("id") not in known:
            parts.append(
                ToolUse(call.get("id") or "", function["name"], function.get("arguments"), sent_back(call))
            )
    if content == "" and not parts:
        parts.append(Text(""))
    return Message(speaker, parts, message.get("name"), sent_back(message))


def parts_of(content: Any) -> list[Part]:
    if isinstance(content, list):
        return [Text(item) if isinstance(item, str) else part(item) for item in content]
    return [] if content is None else [text(content)]


def part(block: Json) -> Part:
    """Raises IncompleteRequestError for one that can't be sent again."""
    kind = block.get("type", "text")
    if kind in _TEXTS:
        return text(block.get("text"))
    if kind in _MEDIA:
        return _media(block)
    match kind:
        case "refusal":
            return text(block.get("refusal", block.get("content")))
        case "tool_use":
            return ToolUse(block["id"], block["name"], block.get("input"))
        case "tool_result":
            return tool_result(block["tool_use_id"], block.get("content"), bool(block.get("is_error")))
        case "thinking" | "redacted_thinking" | "reasoning":
            kept = {key: value for key, value in block.items() if key != "index" and value is not None}
            is_signed = kept.keys() & {"signature", "data", "encrypted_content"}
            thought = next(filter(None, (string(kept.get(name)) for name in _THOUGHT_FIELDS)), "")
            return Reasoning(kept if is_signed else None, thought)
    if any(word in kind for word in _HOSTED):
        raise IncompleteRequestError(Skip.HOSTED_TOOL)
    raise IncompleteRequestError(
        Skip.MISSING_MEDIA if any(word in kind for word in _MEDIA) else Skip.INCOMPLETE
    )


def text(value: Any) -> Text:
    if value is None:  # The library kept the shape of the call, and not what was said.
        raise IncompleteRequestError(Skip.NO_CONTENT)
    if value == HIDDEN:
        raise IncompleteRequestError(Skip.INCOMPLETE)
    return Text(value if isinstance(value, str) else dump(value))


def tool_result(call_id: str | None, content: Any, is_error: bool = False) -> ToolResult:
    """A list is content blocks if it looks like them, and otherwise a value that the tool returned."""
    is_blocks = isinstance(content, list) and bool(content) and all(map(_is_block, content))
    parts: list[Part] = parts_of(content) if is_blocks else [text("" if content is None else content)]
    return ToolResult(call_id or "", parts, is_error)


def _is_block(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    if item.get("type") in _TEXTS:
        return "text" in item
    # A bare type is a block whose bytes were removed. A listing of files has types too, and other fields.
    sources = {"source", "image_url", "file_data", "file_id", "base64", "file", "input_audio"}
    return item.get("type") in _MEDIA and (len(item) == 1 or bool(item.keys() & sources))


def media(source: Any, mime_type: str | None, *, modality: str | None = "image", **details: Any) -> Media:
    """From a URL, or from base64. Raises IncompleteRequestError where neither is there."""
    if not isinstance(source, str) or not source:
        raise IncompleteRequestError(Skip.MISSING_MEDIA)
    if source.startswith("data:"):
        mime_type = source[len("data:") :].partition(",")[0].partition(";")[0]
    elif not source.startswith(("http://", "https://")):
        if not mime_type or "*" in mime_type:
            mime_type = next((kind for start, kind in _SIGNATURES.items() if source.startswith(start)), None)
        if not mime_type or "/" not in mime_type or not source[:64].isascii():
            raise IncompleteRequestError(Skip.MISSING_MEDIA)
        if any(sign in source[:64] for sign in ":<[ .") or source.startswith("__"):  # A path or placeholder.
            raise IncompleteRequestError(Skip.MISSING_MEDIA)
        source = f"data:{mime_type};base64,{source}"
    return Media(source, mime_type or f"{modality or 'image'}/*", **details)


def _media(block: Json) -> Media:
    kind = block["type"]
    inner = block.get("source") or block.get(kind) or block.get("image_url") or block
    fields = {**block, **inner} if isinstance(inner, dict) else {**block, "url": inner}
    if fields.get("file_id"):
        raise IncompleteRequestError(Skip.SERVER_STATE)
    if fields.get("type") in ("text", "content"):  # A document that is given as text.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    source = next(filter(None, map(fields.get, ("url", "data", "base64", "file_data", "file_url"))), None)
    filename = fields.get("filename")
    mime_type = fields.get("media_type") or fields.get("mime_type") or mimetypes.guess_type(filename or "")[0]
    if "format" in fields:
        mime_type = f"audio/{fields['format']}"
    modality = kind.removeprefix("input_").removesuffix("_url")
    return media(source, mime_type, modality=modality, detail=fields.get("detail"), filename=filename)
