"""OpenInference. What `input.value` holds depends on which library was instrumented."""

import re
from typing import Any

from ....model import Content, IncompleteRequestError, Skip
from ....model.ids import normalize_id
from ....providers.parsing import parse_or_none
from ....providers.rebuilding.parts import HIDDEN
from ....providers.shapes import table
from ...span import Dialect, Span
from ...values import label_of
from .. import google, litellm
from . import agents, bedrock, flattened, gemini, langchain, sdk_call

_KIND = "openinference.span.kind"
# The kind is set last, so it is the first to go when a span has too many attributes.
_SIGNS = ("llm.invocation_parameters", "llm.input_messages.0.message.role", "llm.token_count.prompt")
_HIDDEN_MEDIA = re.compile(r'"(url|image_url|data|file_data|base64|bytes)":\s*"[^"]{0,100}__REDACTED__"')
_MODEL = re.compile(rb'"model":\s*"([^"\\]*)"')
_RESPONSE_ID = re.compile(rb'"(?:id":\s*"(?=chatcmpl|resp_|msg_)|response_id":\s*")([^"\\]*)"')


def _is_call(span: Span) -> bool:
    raw = span.attributes.raw
    if "gen_ai.input.messages" in raw and "input.value" not in raw:
        return False
    if _KIND in raw:
        return label_of(raw[_KIND]).upper() == "LLM"
    return any(key in raw for key in _SIGNS) and "embedding.model_name" not in raw


def _read(span: Span) -> Content:
    content = _content(span)
    if span.origin.scope.endswith(("litellm", "dspy")):
        return litellm.as_sent(
            content, table(parse_or_none(span.attributes.get("llm.invocation_parameters")))
        )
    return content


def _content(span: Span) -> Content:
    given, reply = _input(span), span.attributes.get("output.value")
    reply = None if reply == HIDDEN else parse_or_none(reply) or reply
    if google.is_adk_request(given):
        return google.read_adk(given, reply)
    if gemini.is_input(given):
        return gemini.read(span, given, reply)
    if bedrock.is_call(span, given):
        return bedrock.read(span, given, reply)
    if sdk_call.is_request(given):
        return sdk_call.read(span, given, reply)
    if langchain.is_input(given):
        return langchain.read(span, given, reply)
    if agents.is_response_span(span, reply):
        return agents.read(span, given, reply)
    return flattened.read(span, given, reply)


def _input(span: Span) -> Any:
    attributes = span.attributes
    value = attributes.get("input.value")
    if not isinstance(value, str):
        return value
    if HIDDEN in value:
        if value == HIDDEN:
            return None
        raise IncompleteRequestError(Skip.MISSING_MEDIA if _HIDDEN_MEDIA.search(value) else Skip.INCOMPLETE)
    mime_type = attributes.label("input.mime_type")
    is_json = mime_type == "application/json" or re.match(r'\s*(\{\s*"|\[\s*\{)', value)
    return span.origin.splicer.parse(value) if is_json else value


def _model(span: Span) -> str:
    """`llm.model_name` is mostly the snapshot that answered, so it comes last."""
    attributes = span.attributes
    if name := attributes.label("llm.request.model_name"):
        return name
    if span.origin.scope.endswith(("bedrock", "google_genai")):  # A `model` in their input is a tool's.
        return attributes.label("llm.model_name").removeprefix("models/")
    for key in ("llm.invocation_parameters", "input.value"):
        # In text inside JSON the quotes are escaped, so this finds a real field without parsing.
        if key in attributes.raw and (match := _MODEL.search(attributes.raw[key])):
            return normalize_id(match[1].decode(errors="replace"))
    return attributes.label("llm.model_name", "gen_ai.request.model")


def _response_id(span: Span) -> str:
    raw = span.attributes.raw
    match = "output.value" in raw and _RESPONSE_ID.search(raw["output.value"])
    return normalize_id(match[1].decode(errors="replace")) if match else ""


DIALECT = Dialect(_is_call, _read, _model, _response_id)
