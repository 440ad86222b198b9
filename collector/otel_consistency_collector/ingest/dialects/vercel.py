"""The Vercel AI SDK's GenAI conventions. They hold the agent's settings, not the provider's request."""

from typing import Any

from ...model import Api, Content, IncompleteRequestError, Json, Skip
from ...providers import is_reasoning_model, rebuild
from ...providers.parsing import dump
from ...providers.rebuilding import parts
from ...providers.rebuilding.transcript import Message, Part, Text, ToolResult, Transcript
from ..span import Dialect, Span
from . import genai

_NOT_FOR_REASONING = ("temperature", "top_p", "frequency_penalty", "presence_penalty")


def _is_call(span: Span) -> bool:
    return span.origin.scope == "gen_ai" and genai.is_call(span)


def _read(span: Span) -> Content:
    transcript = genai.transcript(span, _result)
    # It is on the agent's span, above the step's.
    seed = span.inherited("gen_ai.request.seed", generations=2)
    if seed is not None:
        transcript.parameters["seed"] = int(seed)
    return as_sent(transcript, span.attributes.label("gen_ai.provider.name"))


def _result(api: Api, part: Json) -> ToolResult:
    match part:
        case {"response": {"type": "content", "value": list(items)}}:
            return ToolResult(part["id"], content_result(api, items))
        case {"response": None}:
            return ToolResult(part["id"], [Text("null")])
    return genai.plain_result(api, part)


def content_result(api: Api, items: list[Any]) -> list[Part]:
    """The result of a tool that gives content, as those of MCP do."""
    if any(item["type"] != "text" for item in items):  # Each provider and release sends these its own way.
        raise IncompleteRequestError(Skip.MISSING_MEDIA)
    return [Text(dump(items))] if api is Api.CHAT else parts.parts_of(items)


def as_sent(transcript: Transcript, provider: str) -> Content:
    """Does to the settings what the SDK's providers do before they send them."""
    if transcript.api is Api.MESSAGES and "temperature" in transcript.parameters:
        transcript.parameters.pop("top_p", None)  # Claude refuses the two together.
    if provider.startswith(("openai", "azure")):
        for name in ("top_k", *(_NOT_FOR_REASONING if is_reasoning_model(transcript.model) else ())):
            transcript.parameters.pop(name, None)
    if transcript.api is Api.RESPONSES:
        transcript.messages[:0] = [Message("system", [part]) for part in transcript.instructions]
        transcript.instructions = []
    return rebuild(transcript)


DIALECT = Dialect(_is_call, _read)
