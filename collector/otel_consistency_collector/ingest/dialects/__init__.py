"""One module for each way of writing down a model call."""

from ..span import Dialect, Span
from . import (
    adk,
    anthropic,
    genai,
    langfuse,
    openinference,
    openlit,
    openllmetry,
    own,
    pydantic_ai,
    vercel,
    vercel_legacy,
)

# The first to recognise a span reads it.
_DIALECTS = (
    own.DIALECT,
    openinference.DIALECT,
    adk.DIALECT,
    vercel_legacy.DIALECT,
    openllmetry.DIALECT,
    pydantic_ai.DIALECT,
    openlit.DIALECT,
    anthropic.DIALECT,
    vercel.DIALECT,
    genai.DIALECT,
    langfuse.DIALECT,
)

_TOOL_KINDS = {
    "gen_ai.operation.name": "execute_tool",
    "openinference.span.kind": "tool",
    "traceloop.span.kind": "tool",
    "langfuse.observation.type": "tool",
    "ai.operationId": "ai.toolcall",
}


def dialect_of(span: Span) -> Dialect | None:
    """None for a span that is no model call."""
    for dialect in _DIALECTS:
        if dialect.is_call(span):
            return dialect
    return None


def is_tool(span: Span) -> bool:
    attributes = span.attributes
    return any(attributes.label(key).lower() == kind for key, kind in _TOOL_KINDS.items())
