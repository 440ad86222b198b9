"""Traces with their content removed, fit to be passed on to a back end that must not see prompts."""

import re
from collections.abc import MutableMapping
from functools import lru_cache

from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.trace.v1.trace_pb2 import Span as OfficialSpan

from .otlp import wire

# Where some dialect keeps content. Libraries add attributes faster than we could list them, so here only
# what is known to be harmless stays.
_NAMESPACES = frozenset(
    {"agent_consistency", "gen_ai", "llm", "ai", "openai", "anthropic", "openlit", "traceloop", "pydantic_ai"}
    | {"input", "output", "tool", "message", "embedding", "retrieval", "reranker", "document", "metadata"}
    | {
        "logfire",
        "langfuse",
        "langsmith",
        "mlflow",
        "braintrust",
        "mcp",
        "crewai",
        "prompt",
        "audio",
        "image",
    }
    | {"model_request_parameters", "final_result", "all_messages_events", "events", "system_instructions"}
    | {"tool_arguments", "tool_response", "request_data", "response_data", "exception", "agent", "gcp"}
)
_HARMLESS = re.compile(
    r"""
    agent_consistency\.(decision|site|api|outcome|replay|redacted|capture\.omitted|task\.id
        |run\.(id|tier|scenario)|guidelines\.(arm|relation)|(request|response)\.(length|partial))
    | gen_ai\.(system|is_streaming|(operation|provider|workflow|prompt)\.name|agent\.(name|id|version|call\.id)
        |conversation\.id|output\.type|data_source\.id|tool\.(name|type|call\.id)|sdk\.version|evaluation\.name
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
    | (input|output)\.mime_type | tool\.(name|id) | agent\.(name|id|version) | embedding\.model_name
    | exception\.(type|escaped) | pydantic_ai\.cache\.\w+ | openlit\.agent\.version_hash | logfire\.span_type
    | mcp\.(method\.name|session\.id|protocol\.version) | gcp\.(?!vertex\.agent\.).+
    """,
    re.VERBOSE,
)
_BODY_OR_KEY = re.compile(
    r"http\.(request|response)\.(body(\.content|\.text)?|header\..*(auth|key|token|cookie|secret).*)"
)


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
        if not wire.has_ids(span):
            return b""
        _strip(span.attributes)
        for link in span.links:
            _strip(link.attributes)
        for event in span.events:
            _strip(event.attributes, everything=_is_content(event.name.decode(errors="replace") + ".*"))
        # A provider's error may quote the prompt, and each span above the call repeats the error.
        if span.status.message:
            span.status.ClearField("message")
        stripped: bytes = span.SerializeToString()
        OfficialSpan.FromString(stripped)
    except DecodeError:
        return b""
    return stripped


def _strip(attributes: MutableMapping[str, bytes], *, everything: bool = False) -> None:
    for key in list(attributes):
        if _is_content(key) or (everything and not _HARMLESS.fullmatch(key)):
            del attributes[key]


def _is_content(key: str) -> bool:
    return len(key) > 256 or _is_content_key(key)


@lru_cache(4096)
def _is_content_key(key: str) -> bool:
    if key.partition(".")[0] in _NAMESPACES:
        return not _HARMLESS.fullmatch(key)
    return bool(_BODY_OR_KEY.fullmatch(key))
