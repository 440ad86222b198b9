"""OTLP's messages, declared a second time so that they are cheap and safe to read.

The bytes are the same as the official messages'. Three things are typed differently:

- An `Export` holds each span or log record as bytes, so one that is broken fails alone.
- Attributes are a map, which protobuf indexes in C. Finding five among 128 then costs no loop in Python.
- An attribute's value is bytes, decoded only if it is asked for.

Fields that are not named here survive as unknown fields.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto

_MESSAGES: dict[str, dict[str, tuple[int, str]]] = {
    # Traces and logs have the same envelope.
    "Export": {"resources": (1, "repeated ResourceItems")},
    "ResourceItems": {"resource": (1, "Resource"), "scopes": (2, "repeated ScopeItems")},
    "Resource": {"attributes": (1, "map")},
    "ScopeItems": {"scope": (1, "Scope"), "items": (2, "repeated bytes")},
    # The usual case, a request of traces with no broken span, is read in one pass.
    "Traces": {"resources": (1, "repeated ResourceSpans")},
    "ResourceSpans": {"resource": (1, "Resource"), "scopes": (2, "repeated ScopeSpans")},
    "ScopeSpans": {"scope": (1, "Scope"), "items": (2, "repeated Span")},
    "Scope": {"name": (1, "bytes")},
    "Span": {
        "trace_id": (1, "bytes"),
        "span_id": (2, "bytes"),
        "parent_span_id": (4, "bytes"),
        "name": (5, "bytes"),
        "kind": (6, "uint32"),
        "start_time_unix_nano": (7, "fixed64"),
        "end_time_unix_nano": (8, "fixed64"),
        "attributes": (9, "map"),
        "dropped_attributes_count": (10, "uint32"),
        "events": (11, "repeated Event"),
        "links": (13, "repeated Link"),
        "status": (15, "Status"),
    },
    "Event": {"time_unix_nano": (1, "fixed64"), "name": (2, "bytes"), "attributes": (3, "map")},
    "Link": {"attributes": (4, "map")},
    "Status": {"message": (2, "bytes"), "code": (3, "uint32")},
    "LogRecord": {
        "time_unix_nano": (1, "fixed64"),
        "body": (5, "bytes"),
        "attributes": (6, "map"),
        "trace_id": (9, "bytes"),
        "span_id": (10, "bytes"),
        "observed_time_unix_nano": (11, "fixed64"),
        "event_name": (12, "bytes"),
    },
}


def _declare(message: descriptor_pb2.DescriptorProto, name: str, number: int, kind: str) -> None:
    if kind == "map":
        entry = message.nested_type.add(name="AttributesEntry")
        entry.options.map_entry = True
        _declare(entry, "key", 1, "string")
        _declare(entry, "value", 2, "bytes")
        kind = f"repeated {message.name}.AttributesEntry"
    repeated, _, kind = kind.rpartition(" ")
    label = _Field.LABEL_REPEATED if repeated else _Field.LABEL_OPTIONAL
    field = message.field.add(name=name, number=number, label=label)
    if kind.islower():
        field.type = _Field.Type.Value(f"TYPE_{kind.upper()}")
    else:
        field.type, field.type_name = _Field.TYPE_MESSAGE, f".{kind}"


def _classes() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="wire.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, kind) in fields.items():
            _declare(message, name, number, kind)
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


_CLASSES = _classes()
Export = _CLASSES["Export"]
Traces = _CLASSES["Traces"]
Span = _CLASSES["Span"]
LogRecord = _CLASSES["LogRecord"]

STATUS_ERROR = 2
OUTGOING_KINDS = (3, 4)  # Client and producer.


def are_valid(trace_id: bytes, span_id: bytes) -> bool:
    """By the specification."""
    return len(trace_id) == 16 and len(span_id) == 8 and any(trace_id) and any(span_id)
