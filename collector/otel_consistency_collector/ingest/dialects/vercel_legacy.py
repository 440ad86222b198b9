"""The Vercel AI SDK's `ai.*` attributes, from version 4 on."""

from contextlib import suppress
from typing import Any

from ...model import Api, Content, IncompleteRequestError, Json, Skip
from ...providers import api_of
from ...providers.parsing import dump, structured
from ...providers.rebuilding import parts
from ...providers.rebuilding.shapes import schema_format
from ...providers.rebuilding.transcript import Message, Part, Text, ToolResult, ToolUse, Transcript
from ..span import Dialect, Span
from ..values import Attributes
from .vercel import as_sent, content_result

_SETTINGS = {
    "temperature": "temperature",
    "topP": "top_p",
    "topK": "top_k",
    "maxTokens": "max_tokens",
    "maxOutputTokens": "max_tokens",
    "seed": "seed",
    "stopSequences": "stop",
    "frequencyPenalty": "frequency_penalty",
    "presencePenalty": "presence_penalty",
}


def _is_call(span: Span) -> bool:
    # The span of `generateText` itself wraps one of these for each step.
    attributes = span.attributes
    return "ai.operationId" in attributes and attributes.label("ai.operationId").endswith(
        (".doGenerate", ".doStream")
    )


def _read(span: Span) -> Content:
    attributes = span.attributes
    if span.lost_attributes:
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES)
    provider = attributes.label("ai.model.provider")
    api = api_of(provider, _response_id(span))
    transcript = Transcript(
        api,
        _model(span),
        messages=[_message(api, message) for message in attributes.json("ai.prompt.messages") or ()],
        tools=[structured(tool) for tool in attributes.json("ai.prompt.tools") or ()],
        parameters=_parameters(span),
        finish_reason=attributes.label("ai.response.finishReason"),
        streamed=attributes.label("ai.operationId").endswith(".doStream"),
    )
    if not transcript.tools:
        transcript.parameters.pop("tool_choice", None)
    with suppress(IncompleteRequestError):
        transcript.answer = _answer(attributes)
    return as_sent(transcript, provider)


def _parameters(span: Span) -> Json:
    settings = span.attributes.tree("ai.settings.")
    parameters = {name: settings[setting] for setting, name in _SETTINGS.items() if setting in settings}
    if choice := span.attributes.json("ai.prompt.toolChoice"):
        named = {"type": "function", "function": {"name": choice.get("toolName")}}
        parameters["tool_choice"] = named if choice["type"] == "tool" else choice["type"]
    if schema := structured(span.inherited("ai.schema", generations=1)):
        name = span.inherited("ai.schema.name", generations=1)
        parameters["response_format"] = schema_format(schema, name or "response")
    return parameters


def _answer(attributes: Attributes) -> list[Part]:
    said = attributes.get("ai.response.text") or attributes.get("ai.response.object")
    return [*parts.parts_of(said), *map(_tool_use, attributes.json("ai.response.toolCalls") or ())]


def _message(api: Api, message: Json) -> Message:
    content = message["content"]
    said = [Text(content)] if isinstance(content, str) else [_part(api, part) for part in content]
    return Message(message["role"], list(said))


def _part(api: Api, part: Json) -> Part:
    if part.get("providerExecuted"):
        raise IncompleteRequestError(Skip.HOSTED_TOOL)
    match part["type"]:
        case "tool-call":
            return _tool_use(part)
        case "tool-result":
            return _tool_result(api, part)
        case "file" | "image":
            mime_type = part.get("mediaType") or part.get("mimeType")
            return parts.media(
                part.get("data") or part.get("image"), mime_type, filename=part.get("filename")
            )
        case "reasoning":
            signature = part.get("providerOptions", {}).get("anthropic", {}).get("signature")
            return parts.part({"type": "thinking", "thinking": part.get("text"), "signature": signature})
    return parts.part(part)


def _tool_use(call: Json) -> ToolUse:
    return ToolUse(call["toolCallId"], call["toolName"], call.get("input", call.get("args")))


def _tool_result(api: Api, part: Json) -> ToolResult:
    output: Any = part.get("output") or {"type": "json", "value": part.get("result")}
    kind, value = output["type"], output.get("value", output.get("reason"))
    if kind == "content":
        return ToolResult(part["toolCallId"], content_result(api, value))
    said = parts.text(dump(value) if kind.endswith("json") else value or "")
    return ToolResult(part["toolCallId"], [said], kind.startswith("error"))


def _model(span: Span) -> str:
    return span.attributes.label("ai.model.id", "gen_ai.request.model")


def _response_id(span: Span) -> str:
    return span.attributes.label("ai.response.id", "gen_ai.response.id")


DIALECT = Dialect(_is_call, _read, _model, _response_id)
