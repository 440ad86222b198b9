"""OTLP/JSON, which is not quite protobuf's JSON: ids are hex, where protobuf would take them for base64."""

import base64
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from ...model import InputError, Json
from ...providers.parsing import loads

OtlpRequest = ExportTraceServiceRequest | ExportLogsServiceRequest

_IDS = ("traceId", "spanId", "parentSpanId", "trace_id", "span_id", "parent_span_id")
_SURROGATE = re.compile("[\ud800-\udfff]")
_MISSHAPEN = (ParseError, ValueError, TypeError, AttributeError, OverflowError, RecursionError, SystemError)


def parse_json(body: bytes) -> Any:
    try:
        return loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body is not JSON: {error}.") from None


def decode_json(document: Json) -> OtlpRequest:
    """The request for traces or logs that a document holds. Raises InputError where it is neither.

    A span or log record that can't be decoded is left in place with no ids, for the reader to count.
    """
    if not isinstance(document, dict):
        raise InputError("An OTLP/JSON request is an object with `resourceSpans` or `resourceLogs`.")
    request: OtlpRequest
    if "resourceLogs" in document or "resource_logs" in document:
        request, path = ExportLogsServiceRequest(), ("resource_logs", "scope_logs", "log_records")
    else:
        request, path = ExportTraceServiceRequest(), ("resource_spans", "scope_spans", "spans")
    try:
        _descend(document, request, path)
    except _MISSHAPEN:
        # The cause would quote content.
        raise InputError(f"`{_camel(path[0])}` is not laid out as OTLP/JSON lays it out.") from None
    return request


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def _descend(source: Json, message: Message, path: tuple[str, ...]) -> None:
    name, *below = path
    rest = {**source}
    children = rest.pop(_camel(name), None) or rest.pop(name, None) or []
    if not isinstance(children, list):
        raise TypeError(name)
    _parse(_whole_characters(rest), message)
    for child in children:
        target = getattr(message, name).add()
        if below:
            _descend(child, target, tuple(below))
        elif not (_attempt(child, target, dict) or _attempt(child, target, _whole_characters)):
            target.Clear()


def _attempt(source: Any, item: Any, prepare: Callable[[Any], Any]) -> bool:
    item.Clear()
    with suppress(*_MISSHAPEN):
        _fill(prepare(source), item)
        return True
    return False


def _fill(source: Json, item: Any) -> None:
    fields = _with_base64_ids(source)
    if "links" in fields:
        fields["links"] = [_with_base64_ids(link) for link in fields["links"] or ()]
    attributes = fields.pop("attributes", None) or ()
    _parse(fields, item)
    for attribute in attributes:
        value = attribute.get("value") or {}
        target = item.attributes.add(key=attribute.get("key")).value
        if isinstance(text := value.get("stringValue"), str):
            target.string_value = text  # Nearly all are, and this is ten times as fast.
        else:
            _parse(value, target)


def _parse(source: Json, message: Message) -> None:
    ParseDict(source, message, ignore_unknown_fields=True)


def _with_base64_ids(source: Json) -> Json:
    fields = {**source}
    for name in _IDS:
        # An id that ends in "=" is base64 already, as protobuf's own printer writes it.
        if (text := fields.get(name)) and not text.endswith("="):
            fields[name] = base64.b64encode(bytes.fromhex(text)).decode()
    return fields


def _whole_characters(source: Any) -> Any:
    """Protobuf can't hold a lone surrogate. It becomes U+FFFD, as in a JavaScript sender's protobuf."""
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(source, ensure_ascii=False)))
