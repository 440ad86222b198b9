"""The GenAI semantic conventions, on a span or in its events. Most other dialects are variations on this."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from ...model import Api, Content, IncompleteRequestError, Json, Skip
from ...model.ids import normalize_id
from ...providers import api_of, directory, rebuild
from ...providers.parsing import structured
from ...providers.rebuilding import parts
from ...providers.rebuilding.shapes import present, schema_format
from ...providers.rebuilding.transcript import SYSTEM_ROLES, Message, Part, ToolResult, ToolUse, Transcript
from ...providers.translation import split_prefix
from .. import events
from ..span import Dialect, Span
from . import litellm, message_events

log = logging.getLogger(__name__)

MESSAGES = "gen_ai.input.messages"
TOOLS = "gen_ai.tool.definitions"

_ANSWERS = "gen_ai.output.messages"
_OPERATIONS = ("chat", "generate_content", "text_completion")
# Each parameter's attributes: the convention's name, then older ones and libraries' own.
_PARAMETERS = {
    "temperature": ("gen_ai.request.temperature",),
    "top_p": ("gen_ai.request.top_p",),
    "top_k": ("gen_ai.request.top_k", "llm.top_k"),
    "max_tokens": ("gen_ai.request.max_tokens",),
    "seed": ("gen_ai.request.seed", "gen_ai.openai.request.seed"),
    "n": ("gen_ai.request.choice.count",),
    "stop": ("gen_ai.request.stop_sequences", "llm.chat.stop_sequences"),
    "frequency_penalty": ("gen_ai.request.frequency_penalty", "llm.frequency_penalty"),
    "presence_penalty": ("gen_ai.request.presence_penalty", "llm.presence_penalty"),
    "reasoning_effort": (
        "gen_ai.request.reasoning.level",
        "gen_ai.request.reasoning_effort",
        "llm.request.reasoning_effort",
    ),
}
# opentelemetry-instrumentation-openai-v2, which never records tools.
_WITHOUT_TOOLS = ("opentelemetry.instrumentation.openai_v2", "opentelemetry.util.genai.handler")
_ADK = "gcp.vertex.agent"
_THROUGH_LITELLM = ("litellm", _ADK)  # Their models' names may have its prefix.
_WHOLE_NUMBERS = ("top_k", "max_tokens", "seed", "n")
_STREAMED = ("gen_ai.request.stream", "gen_ai.is_streaming", "llm.is_streaming")

# Reads a `tool_call_response`. A framework records what the tool returned, which is not yet what it sends.
ReadResult = Callable[[Api, Json], ToolResult]


def is_call(span: Span) -> bool:
    attributes = span.attributes
    if operation := attributes.label("gen_ai.operation.name"):
        return operation in _OPERATIONS
    return MESSAGES in attributes and "gen_ai.request.model" in attributes


def awaits_events(span: Span) -> bool:
    return MESSAGES not in span.attributes and not events.are_in_span(span)


def plain_result(api: Api, part: Json) -> ToolResult:
    if not part.keys() & {"response", "result"}:
        raise IncompleteRequestError(Skip.NO_CONTENT)
    return parts.tool_result(part.get("id"), part.get("response", part.get("result")))


def transcript(span: Span, read_result: ReadResult = plain_result) -> Transcript:
    """Raises IncompleteRequestError."""
    happened = events.of_span(span)
    details: Json = next((event.fields for event in happened if event.name == events.DETAILS), {})

    def content(key: str) -> Any:
        # An event's copy comes first: it is structured, so a limit on length does not cut it as a whole.
        return structured(details[key]) if details.get(key) else span.attributes.json(key)

    history = content(MESSAGES)
    if history is None and not happened:
        if span.lost_attributes:
            raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES)
        raise IncompleteRequestError(Skip.INCOMPLETE if _ANSWERS in span.attributes else Skip.NO_CONTENT)
    found = described(span)
    found.tools = [structured(tool) for tool in content(TOOLS) or ()]
    if not found.tools and span.origin.scope in _WITHOUT_TOOLS:
        found.unrecorded = Skip.MISSING_TOOLS
    if history is None:
        message_events.fill(found, happened)
        return found
    found.messages = [_message(structured(message), found.api, read_result) for message in history]
    found.instructions = _instructions(span, details, found.messages)
    if found.api is Api.RESPONSES and all(message.role != "assistant" for message in found.messages):
        found.unrecorded = Skip.SERVER_STATE  # These libraries don't record `previous_response_id`.
    with suppress(IncompleteRequestError):  # The request is whole all the same.
        if answers := content(_ANSWERS):
            _fill_answer(found, [structured(answer) for answer in answers])
    return found


def described(span: Span) -> Transcript:
    """All that a span says about a call, but for its content."""
    attributes = span.attributes
    if span.lost_attributes:
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES)
    if attributes.label("gen_ai.operation.name") == "text_completion":
        raise IncompleteRequestError(Skip.UNSUPPORTED_API)
    if attributes.label("gen_ai.request.previous_response.id", "gen_ai.request.previous_response_id"):
        raise IncompleteRequestError(Skip.SERVER_STATE)
    provider = attributes.label("gen_ai.provider.name", "gen_ai.system")
    api = api_of(provider, attributes.label("gen_ai.response.id"))
    if attributes.label("openai.api.type") == "responses":
        api = Api.RESPONSES
    if api is Api.RESPONSES and _is_in_held_conversation(span):
        raise IncompleteRequestError(Skip.SERVER_STATE)
    reasons = attributes.get("gen_ai.response.finish_reasons")
    return Transcript(
        api,
        attributes.label("gen_ai.request.model", "gen_ai.response.model"),
        messages=[],
        parameters=_parameters(span),
        finish_reason=normalize_id(reasons[0] if reasons and isinstance(reasons, list) else reasons),
        streamed=any(map(attributes.flag, _STREAMED)),
        input_tokens=attributes.count("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
    )


def _is_in_held_conversation(span: Span) -> bool:
    """The official library puts the request's `conversation` where an agent's own id also goes."""
    is_openais = span.attributes.label("gen_ai.conversation.id").startswith("conv_")
    return is_openais and span.origin.scope.endswith("genai.openai")


def _parameters(span: Span) -> Json:
    attributes, parameters = span.attributes, {}
    for name, keys in _PARAMETERS.items():
        value = next((attributes.get(key) for key in keys if key in attributes), None)
        if value in (None, "", []):
            continue
        if name == "stop":
            value = [value] if isinstance(value, str) else value
        elif name != "reasoning_effort":
            value = structured(value) if isinstance(value, str) else value
            value = int(value) if name in _WHOLE_NUMBERS else value
        parameters[name] = value
    if attributes.label("gen_ai.openai.request.response_format") == "json_object":
        parameters["response_format"] = {"type": "json_object"}
    if schema := attributes.json("gen_ai.request.structured_output_schema"):
        is_format = schema.get("type") in ("json_object", "json_schema", "text")
        parameters["response_format"] = schema if is_format else schema_format(schema)
    if thinking := attributes.label("anthropic.thinking.type"):
        budget = attributes.count("anthropic.thinking.budget_tokens")
        parameters["thinking"] = present(type=thinking, budget_tokens=budget or None)
    return parameters


def _instructions(span: Span, details: Json, messages: list[Message]) -> list[Part]:
    value = details.get("gen_ai.system_instructions") or span.attributes.get("gen_ai.system_instructions")
    if isinstance(value, str) and re.match(r'\[\s*[]{"]', value):  # Else it is the prompt itself.
        value = structured(value)
    instructions = _parts(value or None)
    repeated = [part for message in messages if message.role in SYSTEM_ROLES for part in message.parts]
    return [part for part in instructions if part not in repeated]


def _fill_answer(found: Transcript, answers: list[Json]) -> None:
    # Messages are choices, except in Responses, which has one reply of several items.
    chosen = answers if found.api is Api.RESPONSES else answers[:1]
    replies = (_message({"role": "assistant", **answer}, found.api, plain_result) for answer in chosen)
    found.answer = [part for reply in replies for part in reply.parts]
    found.finish_reason = chosen[-1].get("finish_reason") or found.finish_reason


def _message(message: Json, api: Api, read_result: ReadResult) -> Message:
    if "parts" not in message:
        return parts.chat_message(message)
    if not message["parts"] and message["role"] != "assistant":
        raise IncompleteRequestError(Skip.INCOMPLETE)
    said = _parts(message["parts"], partial(read_result, api))
    return Message(parts.role(message["role"]), said, message.get("name"))


def _parts(content: Any, read_result: Callable[[Json], Part] = parts.part) -> list[Part]:
    if not isinstance(content, list):
        return parts.parts_of(content)
    found: list[Part] = []
    for part in content:
        match part:
            case str():
                found.append(parts.text(part))
            case {"builtin": True} | {"anthropic_mcp_server_name": str()}:
                raise IncompleteRequestError(Skip.HOSTED_TOOL)
            case {"type": "tool_call_response"}:
                found.append(read_result(part))
            case {
                "type": "text",
                "content": [{"type": "text"}, *_] as blocks,
            }:  # Anthropic's `system`, in OpenLIT.
                found += parts.parts_of(blocks)
            case _:
                found.append(read_part(part))
    return found


def read_part(part: Json) -> Part:
    match part["type"]:
        case "text":
            return parts.text(part.get("content", part.get("text")))
        case "tool_call":
            return ToolUse(part.get("id") or "", part["name"], part.get("arguments"))
        case "blob" | "binary" | "uri" | "image-url":
            source = part.get("content") or part.get("uri") or part.get("url")
            mime_type = part.get("mime_type") or part.get("media_type")
            return parts.media(source, mime_type, modality=part.get("modality"))
    return parts.part(part)


def _read(span: Span) -> Content:
    content = rebuild(transcript(span))
    if span.origin.scope == _ADK and "gen_ai.request.temperature" not in span.attributes:
        _warn_of_adks_temperature(span.origin.service)
    if span.origin.scope in _THROUGH_LITELLM:
        named = directory.named(span.attributes.label("gen_ai.provider.name", "gen_ai.system"))
        if named and split_prefix(content.request.model)[0] == named:
            return litellm.as_sent(content)
    return content


@lru_cache(maxsize=256)  # Once for each service.
def _warn_of_adks_temperature(service: str) -> None:
    log.warning(
        "ADK's spans from %r record no temperature, so its steps are replayed at the model's default. If the "
        "agent sets one, its flip rate will be wrong: run it with ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN=1, or "
        "use our instrumentor.",
        service,
    )


DIALECT = Dialect(is_call, _read, awaits_events=awaits_events)
