"""Pydantic AI: the GenAI conventions, and `model_request_parameters`, which has what they leave out."""

from typing import Any

from ...model import Api, Content, IncompleteRequestError, Json, Skip
from ...providers import rebuild
from ...providers.parsing import dump
from ...providers.rebuilding import parts
from ...providers.rebuilding.shapes import present, schema_format
from ...providers.rebuilding.transcript import Message, Part, Text, ToolResult, Transcript
from ..span import Dialect, Span
from . import genai


def _is_call(span: Span) -> bool:
    return "model_request_parameters" in span.attributes and genai.is_call(span)


def _read(span: Span) -> Content:
    transcript = genai.transcript(span, _result)
    settings = span.attributes.json("model_request_parameters")
    if settings.get("native_tools") or settings.get("builtin_tools"):
        raise IncompleteRequestError(Skip.HOSTED_TOOL)
    declared = [*settings.get("function_tools", ()), *settings.get("output_tools", ())]
    strict = {tool["name"] for tool in declared if tool.get("strict")}
    transcript.tools = [
        {**tool, "strict": True if tool["name"] in strict else None} for tool in transcript.tools or declared
    ]
    if transcript.tools:
        transcript.parameters["tool_choice"] = (
            "auto" if settings.get("allow_text_output", True) else "required"
        )
    transcript.parameters |= present(response_format=_response_format(settings))
    if transcript.api is Api.CHAT and "max_tokens" in transcript.parameters:
        transcript.parameters["max_completion_tokens"] = transcript.parameters.pop("max_tokens")
    transcript.messages = [
        sent for message in transcript.messages for sent in _as_sent(transcript.api, message)
    ]
    # In JSON mode, Responses demands the word "JSON" in its input, and doesn't look in `instructions`.
    if transcript.api is not Api.RESPONSES or settings.get("output_mode") == "prompted":
        _put_instructions_after_system_prompts(transcript)
    return rebuild(transcript)


def _result(api: Api, part: Json) -> ToolResult:
    value = part.get("result", part.get("response"))  # Neither is there if the tool returned None.
    items = value if isinstance(value, list) else [value]
    has_files = any(map(_is_file, items))
    if has_files and api is Api.CHAT:  # They go in a further message, in words that are not recorded.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    if has_files or (items and api is Api.MESSAGES):
        return ToolResult(part.get("id") or "", list(map(_item, items)))
    return parts.tool_result(part.get("id"), value)


def _is_file(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") in ("blob", "uri") and "mime_type" in item


def _item(item: Any) -> Part:
    if _is_file(item):
        return genai.read_part(item)
    return Text(item if isinstance(item, str) else dump(item))


def _as_sent(api: Api, message: Message) -> list[Message]:
    """System prompts are recorded as the parts of one message."""
    if message.role != "system":
        return [message]
    if api is Api.MESSAGES:
        return [Message("system", [_joined(message.parts)])]
    return [Message("system", [part]) for part in message.parts]


def _joined(said: list[Part]) -> Text:
    return Text("\n\n".join(part.text for part in said if isinstance(part, Text)))


def _response_format(settings: Json) -> Json | None:
    mode, output = settings.get("output_mode"), settings.get("output_object")
    if mode != "native" or not output:
        return {"type": "json_object"} if mode == "prompted" else None
    shape = schema_format(output["json_schema"], output.get("name") or "final_result", output.get("strict"))
    shape["json_schema"] |= present(description=output.get("description") or None)
    return shape


def _put_instructions_after_system_prompts(transcript: Transcript) -> None:
    messages = transcript.messages
    start = next((index for index, message in enumerate(messages) if message.role != "system"), 0)
    given = transcript.instructions
    if transcript.api is Api.RESPONSES and given:
        given = [Text(_joined(given).text.strip())]
    messages[start:start] = [Message("system", [part]) for part in given]
    transcript.instructions = []


DIALECT = Dialect(_is_call, _read, awaits_events=genai.awaits_events)
