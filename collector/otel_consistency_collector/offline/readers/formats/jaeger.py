"""Jaeger's traces: the download of its UI, or the reply of its query API."""

from collections.abc import Iterator
from typing import Any

from ....model import Json
from ....providers.parsing import parse_or_none
from ....providers.shapes import string, table
from . import otlp
from .format import Format
from .shapes import at, holds, items, number, objects
from .spans import attributes, batches, export_request, hex_id

_LISTS = ("finish_reasons", "stop_sequences", "stopSequences", "prompt.tools")  # Jaeger turns them into text.


def _is_trace(record: Json) -> bool:
    return holds(record.get("spans"), lambda span: {"traceID", "spanID"} <= span.keys())


def _recognises(record: Json) -> bool:
    return (
        _is_trace(record)
        or holds(record.get("data"), _is_trace)
        or bool(at(record, "result", "resourceSpans"))
    )


def _requests(record: Json) -> Iterator[Json]:
    if "result" in record:  # Version 3 of the API.
        yield from otlp.requests(table(record["result"]))
    for trace in [record] if _is_trace(record) else objects(record.get("data")):
        for batch in batches(items(trace.get("spans"))):
            requests = (_request(table(span), table(trace.get("processes"))) for span in batch)
            yield {"resourceSpans": [request["resourceSpans"][0] for request in requests]}


def _request(span: Json, processes: Json) -> Json:
    process = table(span.get("process") or processes.get(string(span.get("processID"))))
    tags, start = _tags(span.get("tags")), _nanoseconds(span.get("startTime"))
    parents = [each for each in objects(span.get("references")) if each.get("traceID") == span.get("traceID")]
    parent = min(parents, key=lambda each: each.get("refType") != "CHILD_OF", default={})
    failed = tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR"
    written = {
        "traceId": hex_id(span.get("traceID"), 32),
        "spanId": hex_id(span.get("spanID"), 16),
        "parentSpanId": hex_id(parent.get("spanID") or span.get("parentSpanID"), 16),
        "name": span.get("operationName"),
        "startTimeUnixNano": start,
        "endTimeUnixNano": start + _nanoseconds(span.get("duration")),
        "attributes": attributes(tags),
        "droppedAttributesCount": tags.get("otel.dropped_attributes_count"),
        "events": list(map(_event, objects(span.get("logs")))),
        "status": {"code": 2 if failed else 0},
    }
    resource = _tags(process.get("tags")) | {"service.name": process.get("serviceName")}
    return export_request([written], resource, tags.get("otel.scope.name") or tags.get("otel.library.name"))


def _event(log: Json) -> Json:
    fields = _tags(log.get("fields"))
    name = fields.pop("event", "")
    return {
        "name": name,
        "timeUnixNano": _nanoseconds(log.get("timestamp")),
        "attributes": attributes(fields),
    }


def _tags(listed: Any) -> Json:
    tags = {string(tag.get("key")): tag.get("value") for tag in objects(listed)}
    return tags | {key: parse_or_none(value) or value for key, value in tags.items() if key.endswith(_LISTS)}


def _nanoseconds(microseconds: Any) -> int:
    return int(number(microseconds) or 0) * 1000


FORMAT = Format(
    name="Jaeger traces",
    recognises=_recognises,
    long_lists=("data", "data.spans", "spans"),
    otlp=_requests,
    is_partial=lambda record: record.get("errors"),
)
