"""Phoenix's spans: the reply of its REST API, its downloads, or its data frame saved as JSON records."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from ....model import Json
from ....providers.parsing import parse_or_none
from ....providers.shapes import string, table
from .format import Format
from .shapes import at, holds, items, number, objects
from .spans import attributes, batches, export_request, hex_id

# Attributes that were sent as JSON, and that Phoenix may have parsed.
_JSON_TEXT = ("metadata", ".value", "invocation_parameters", "json_schema", "arguments", "parameters")
_COLUMN = "attributes."


def _id(span: Json, name: str) -> Any:
    camel = name.replace("_id", "Id")
    return at(span, "context", name) or span.get(f"context.{name}") or at(span, "context", camel)


def _is_span(record: Json) -> bool:
    return bool(record.keys() & {"span_kind", "spanKind"} and _id(record, "span_id"))


def _is_otlp_span(record: Json) -> bool:
    return {"trace_id", "span_id", "start_time_unix_nano"} <= record.keys()


def _spans(record: Json) -> Any:
    return [record] if _is_span(record) else items(record.get("data") or record.get("spans"))


def _requests(record: Json) -> Iterator[Json]:
    for batch in batches(_spans(record)):
        yield export_request((span if _is_otlp_span(span) else _span(span) for span in map(table, batch)), {})


def _span(span: Json) -> Json:
    given = table(parse_or_none(span.get("attributes")) or span.get("attributes"))
    columns = {name.removeprefix(_COLUMN): value for name, value in span.items() if name.startswith(_COLUMN)}
    found = dict(_flattened(given | columns))
    if metadata := {key.partition(".")[2]: found[key] for key in found if key.startswith("metadata.")}:
        found.setdefault("metadata", json.dumps(metadata))  # It may name the conversation.
    kind = string(span.get("span_kind") or span.get("spanKind")).upper()
    if kind != "UNKNOWN":
        found.setdefault("openinference.span.kind", kind)
    events = [
        {"name": event.get("name"), "attributes": attributes(table(event.get("attributes")))}
        for event in objects(span.get("events"))
    ]
    return {
        "traceId": hex_id(_id(span, "trace_id"), 32),
        "spanId": hex_id(_id(span, "span_id"), 16),
        "parentSpanId": hex_id(string(span.get("parent_id") or span.get("parentId")), 16),
        "name": span.get("name"),
        "startTimeUnixNano": _nanoseconds(span.get("start_time") or span.get("startTime")),
        "endTimeUnixNano": _nanoseconds(span.get("end_time") or span.get("endTime")),
        "attributes": attributes(found),
        "events": events,
        "status": {"code": 2 if (span.get("status_code") or span.get("statusCode")) == "ERROR" else 0},
    }


def _flattened(values: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Phoenix nests the attributes that OpenInference sends flat."""
    for name, value in values.items():
        key = prefix + name
        if isinstance(value, dict | list) and key.endswith(_JSON_TEXT):
            yield key, json.dumps(value, ensure_ascii=False)
        elif isinstance(value, dict):
            yield from _flattened(value, f"{key}.")
        elif isinstance(value, list) and any(objects(value)) and not key.startswith("gen_ai."):
            yield from _flattened({str(index): item for index, item in enumerate(value)}, f"{key}.")
        elif isinstance(value, float) and value.is_integer() and "token" in key:  # A data frame's counts.
            yield key, int(value)
        elif value == value:  # A data frame has NaN where a span lacks an attribute.
            yield key, value


def _nanoseconds(time: Any) -> int:
    """From ISO 8601, or from the milliseconds that pandas writes."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(string(time))
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6) * 1000
    return int(number(time) or 0) * 10**6


FORMAT = Format(
    name="Phoenix spans",
    recognises=lambda record: holds(_spans(record), lambda span: _is_span(span) or _is_otlp_span(span)),
    long_lists=("data", "spans"),
    otlp=_requests,
    is_partial=lambda record: record.get("next_cursor"),
)
