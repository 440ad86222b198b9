"""Traces with their content removed, fit to be passed on to a back end that must not see prompts."""

import re
from collections.abc import MutableMapping
from functools import lru_cache
from typing import Any

from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.trace.v1.trace_pb2 import Span as OfficialSpan

from .otlp import wire

# Where some dialect keeps content. Libraries add attributes faster than we could list them, so here only
# what is known to be harmless stays.
_NAMESPACES = frozenset(
    {"agent_consistency", "gen_ai", "llm", "ai", "openai", "anthropic", "openlit", "traceloop", "pydantic_ai"}
    | {"input", "output", "tool", "embedding", "retrieval", "reranker", "decision", "metadata", "mcp"}
    | {"logfire", "langfuse", "langsmith", "mlflow", "braintrust", "crewai", "request_data", "response_data"}
    | {"model_request_parameters", "final_result", "all_messages_events", "events"}
    | {"system_instructions", "tool_arguments", "tool_response"}
)
_HARMLESS = re.compile(
    r"""
    agent_consistency\.(decision|site|api|outcome|replay|redacted|capture\.omitted|task\.id
        |run\.(id|tier|scenario)|guidelines\.(arm|relation)|response\.partial)
    | gen_ai\.(system|is_streaming|(operation|provider|workflow|prompt)\.name
        |agent\.(name|id|version|call\.id)|conversation\.id|output\.type|data_source\.id
        |tool\.(name|type|call\.id)|sdk\.version|evaluation\.name
        |(usage|aggregated_usage|server|client|execute_tool)\.[\w.]+
        |request\.(model|temperature|top_[pk]|max_tokens|seed|stream|choice\.count|reasoning[._](effort|level)
            |(frequency|presence)_penalty|encoding_formats)
        |response\.(id|model|finish_reasons?|time_to_first_chunk)|completion\.\d+\.finish_reason)
    | (gen_ai\.)?openai\.(api\.type|(request\.|response\.)?(service_tier|system_fingerprint))
    | anthropic\.(thinking\.(type|budget_tokens)|message\.stop_reason|request\.id)
    | llm\.(system|provider|(request\.|response\.)?model_name|finish_reason|is_streaming|request\.type
        |(token_count|usage|cost)\.[\w.]+)
    | ai\.(operationId|model\.(id|provider)|telemetry\.functionId|toolCall\.(name|id)|usage\.[\w.]+
        |settings\.(temperature|top[PK]|seed|max(Output)?Tokens|maxRetries|(frequency|presence)Penalty)
        |response\.(id|model|timestamp|finishReason|msTo\w+|avg\w+PerSecond))
    | traceloop\.(span\.kind|workflow\.name|entity\.(name|path|version)
        |association\.properties\.(thread|session|conversation)_id)
    | (input|output)\.mime_type | tool\.(name|id) | embedding\.model_name
    | pydantic_ai\.cache\.\w+ | openlit\.agent\.version_hash | logfire\.span_type
    | mcp\.(method\.name|session\.id|protocol\.version)
    """,
    re.VERBOSE,
)
_ELSEWHERE = re.compile(
    r"http\.(request|response)\.(body(\.content|\.text)?|header\..*(auth|key|token|cookie|secret).*)"
    r"|gcp\.vertex\.agent\..+"
)
_LONGEST_KEY = 256  # Bounds the cache of verdicts.
_ERROR_TEXT = ("exception.message", "exception.stacktrace", "error.message")


def without_content(request: bytes) -> Message:
    """Spans that the receiver rejected are left out, so that they don't cost the next hop its batch."""
    export = wire.Export.FromString(request)
    for group in export.resources:
        for scoped in group.scopes:
            scoped.items[:] = [span for span in map(_stripped, scoped.items) if span]
    message: Message = export
    return message


def _stripped(raw: bytes) -> bytes:
    try:
        span = wire.Span.FromString(raw)
        if not wire.are_valid(span.trace_id, span.span_id):
            return b""
        if _may_quote_content(span):
            _strip_error_text(span)
        _strip(span.attributes)
        for link in span.links:
            _strip(link.attributes)
        for event in span.events:
            _strip(event.attributes, everything=_in_namespace(event.name.decode(errors="replace")))
        stripped: bytes = span.SerializeToString()
        OfficialSpan.FromString(stripped)
    except DecodeError:
        return b""
    return stripped


def _may_quote_content(span: Any) -> bool:
    """A provider's error may quote the prompt, and each span above repeats it. A call to a database won't."""
    return span.kind not in wire.OUTGOING_KINDS or any(map(_in_namespace, span.attributes))


def _strip_error_text(span: Any) -> None:
    if span.status.message:
        span.status.ClearField("message")
    for holder in (span, *span.events):
        for key in _ERROR_TEXT:
            holder.attributes.pop(key, None)


def _in_namespace(name: str) -> bool:
    return name.partition(".")[0] in _NAMESPACES


def _strip(attributes: MutableMapping[str, bytes], *, everything: bool = False) -> None:
    for key in list(attributes):
        if _is_content(key) or (everything and not _HARMLESS.fullmatch(key)):
            del attributes[key]


def _is_content(key: str) -> bool:
    return len(key) > _LONGEST_KEY or _is_content_key(key)


@lru_cache(4096)
def _is_content_key(key: str) -> bool:
    if _in_namespace(key):
        return not _HARMLESS.fullmatch(key)
    return bool(_ELSEWHERE.fullmatch(key))
