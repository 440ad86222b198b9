"""Tempo's traces: the reply of either version of its API, or Grafana's download. All are OTLP, renamed."""

from collections.abc import Iterator
from typing import Any

from ....model import Json
from .format import Format
from .otlp import long_lists, pieces
from .shapes import at, holds, items, objects
from .spans import hex_id

_SCOPES = ("scopeSpans", "instrumentationLibrarySpans")


def _resources(record: Json) -> Any:
    return record.get("batches") or at(record, "trace", "resourceSpans") or at(record, "trace", "batches")


def _requests(record: Json) -> Iterator[Json]:
    for whole in objects(_resources(record)):
        name = next((name for name in _SCOPES if name in whole), _SCOPES[0])
        for resource in pieces(whole, name, "spans"):
            scopes = [
                {
                    "scope": scoped.get("scope") or scoped.get("instrumentationLibrary") or {},
                    "spans": list(map(_span, items(scoped.get("spans")))),
                }
                for scoped in objects(resource.get(name))
            ]
            yield {"resourceSpans": [{"resource": resource.get("resource") or {}, "scopeSpans": scopes}]}


def _span(span: Any) -> Any:
    if not isinstance(span, dict):
        return span
    digits = {"traceId": 32, "spanId": 16, "parentSpanId": 16}
    return span | {name: hex_id(span.get(name), size) for name, size in digits.items()} | {"links": []}


FORMAT = Format(
    name="Tempo traces",
    recognises=lambda record: holds(_resources(record), lambda resource: resource.keys() & {*_SCOPES}),
    long_lists=(
        *(path for scopes in _SCOPES for path in long_lists("batches", scopes, "spans")),
        *(f"trace.{path}" for path in long_lists("resourceSpans", "scopeSpans", "spans")),
    ),
    otlp=_requests,
    is_partial=lambda record: record.get("status") == "PARTIAL",
)
