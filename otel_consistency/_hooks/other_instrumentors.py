"""Tells whether some other span will count a call's tokens in the app's back end."""

import re
from functools import lru_cache
from typing import Any

from opentelemetry import context, trace
from opentelemetry.instrumentation.instrumentor import BaseInstrumentor

from .. import _attributes as names
from .. import _spans

_MODEL_LIBRARIES = re.compile(
    r"openai|anthropic|langchain|llama|litellm|crewai|dspy|haystack|agno|google_|vertex|bedrock|botocore"
    r"|smolagents|mistral|groq"
)


def is_usage_ours_to_report(client: Any = None) -> bool:
    if _spans.destinations.exporter:
        return True  # Usage then goes to the endpoint alone.
    return not (_inside_model_span() or _traces_itself(client) or _is_instrumented_by_another())


def _inside_model_span() -> bool:
    attributes = getattr(trace.get_current_span(), "attributes", None) if context.get_current() else None
    return attributes is not None and (
        attributes.get(names.OPERATION) in ("chat", "text_completion", "generate_content")
        or attributes.get("openinference.span.kind") == "LLM"
        or "llm.request.type" in attributes
    )


def _traces_itself(client: Any) -> bool:
    """Whether the client makes spans of its own, as Anthropic's does."""
    tracer = getattr(client, "_tracer", None)
    return tracer is not None and _spans.makes_spans(tracer)


def _is_instrumented_by_another() -> bool:
    """Whether another model instrumentor is on. One that uses callbacks never makes its span current."""
    kinds = _model_instrumentors(*BaseInstrumentor.__subclasses__())
    return bool(kinds) and any(getattr(k._instance, "is_instrumented_by_opentelemetry", False) for k in kinds)


@lru_cache(maxsize=1)
def _model_instrumentors(*kinds: Any) -> list[Any]:
    return [kind for kind in kinds if _MODEL_LIBRARIES.search(kind.__module__)]
