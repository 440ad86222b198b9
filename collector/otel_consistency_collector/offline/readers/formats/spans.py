"""Writes the spans of a trace viewer's download as OTLP/JSON."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ....model import Json

SPANS_AT_ONCE = 200  # Of a list that is too long for memory.


def export_request(spans: Iterable[Json], resource: Json, scope: Any = "") -> Json:
    scoped = {"scope": {"name": scope or ""}, "spans": list(spans)}
    return {"resourceSpans": [{"resource": {"attributes": attributes(resource)}, "scopeSpans": [scoped]}]}


def attributes(values: Json) -> list[Json]:
    return [{"key": key, "value": _value(value)} for key, value in values.items() if value is not None]


def hex_id(given: Any, digits: int) -> Any:
    """Some viewers drop an id's leading zeros, or add more. Base64 stays as it is."""
    if not isinstance(given, str) or not given or given.endswith("="):
        return given or ""
    return given.removeprefix("0x").lstrip("0").zfill(digits)


def batches(spans: Any) -> Iterator[list[Any]]:
    """A list whole, so that each span finds its parent, or a LongList in pieces."""
    remaining, size = iter(spans), len(spans) if isinstance(spans, list) else SPANS_AT_ONCE
    while batch := list(islice(remaining, size)):
        yield batch


def _value(value: Any) -> Json:
    match value:
        case bool():
            return {"boolValue": value}
        case int() if abs(value) < 2**63:
            return {"intValue": value}
        case float():
            return {"doubleValue": value} if math.isfinite(value) else {}
        case list():
            return {"arrayValue": {"values": list(map(_value, value))}}
        case dict():
            return {"kvlistValue": {"values": attributes(value)}}
    return {} if value is None else {"stringValue": str(value)}
