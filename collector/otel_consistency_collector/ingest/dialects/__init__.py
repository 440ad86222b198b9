"""One module for each way of writing down a model call."""

from ..span import Dialect, Span
from . import openinference, own

# The first to recognise a span reads it.
_DIALECTS = (own.DIALECT, openinference.DIALECT)

_TOOL_KINDS = {
    "gen_ai.operation.name": "execute_tool",
    "openinference.span.kind": "tool",
    "traceloop.span.kind": "tool",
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
