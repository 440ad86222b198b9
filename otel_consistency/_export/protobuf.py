"""OTLP's trace request in protobuf's wire format, where a body goes in as it is, with no escaping.

Field numbers are those of opentelemetry/proto/{collector/trace,trace,common,resource}/v1.
"""

import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache

from .. import _attributes as names
from .._attributes import Attributes, Value
from .record import Record

_SPAN_ATTRIBUTES = 9
_ERROR_STATUS = b"\x7a\x02\x18\x02"  # Span.status { code: STATUS_CODE_ERROR }
_KIND_AND_TIMES = struct.Struct("<BBBQBQ")


def encode_request(resource: Attributes, records: Sequence[Record]) -> bytes:
    spans = [_field(1, _field(1, names.SCOPE.encode()))]
    for record in records:
        pieces = _span(record)
        spans += (_head(2, sum(map(len, pieces))), *pieces)
    size = sum(map(len, spans))
    opening = _field(1, b"".join(_attribute(1, *item) for item in resource.items())) + _head(2, size)
    return b"".join([_head(1, len(opening) + size), opening, *spans])


def rejected_spans(response: bytes) -> int:
    """The count in a response's `partial_success`, or 0 where it has none or is no protobuf."""
    numbers = _varints(response[:32])
    if next(numbers, 0) == 0x0A and next(numbers, 0) and next(numbers, 0) == 0x08:
        return next(numbers, 0)
    return 0


def _span(record: Record) -> list[bytes]:
    """Encodes a span in pieces, so that a body is copied once, into the finished request."""
    fields = [
        b"\x0a\x10" + record.trace_id.to_bytes(16),
        b"\x12\x08" + record.span_id.to_bytes(8),
        b"\x22\x08" + record.parent_id.to_bytes(8) if record.parent_id else b"",
        _field(5, record.name.encode()),
        _KIND_AND_TIMES.pack(0x30, record.kind.value + 1, 0x39, record.started, 0x41, record.ended),
        _ERROR_STATUS if names.ERROR_TYPE in record.attributes else b"",
        *[_attribute(_SPAN_ATTRIBUTES, name, value) for name, value in record.attributes.items()],
    ]
    pieces = [b"".join(fields)]
    for name, length_name, body in record.content.parts() if record.content else ():
        length = len(body)
        if not body.isascii():  # One invalid byte would make the receiver refuse the whole batch.
            text = body.decode(errors="replace")
            length, body = len(text), text.encode() if "\ufffd" in text else body
        string = _head(1, len(body))
        pair = _field(1, name.encode()) + _head(2, len(string) + len(body)) + string
        pieces += (_head(_SPAN_ATTRIBUTES, len(pair) + len(body)) + pair, body)
        pieces.append(_attribute(_SPAN_ATTRIBUTES, length_name, length))
    return pieces


@lru_cache(maxsize=1024, typed=True)  # Most attributes are the same from one step to the next.
def _attribute(number: int, name: str, value: Value) -> bytes:
    return _field(number, _field(1, name.encode()) + _field(2, _any_value(value)))


def _any_value(value: Value) -> bytes:
    if isinstance(value, str):
        return _field(1, value.encode())
    if isinstance(value, bool):
        return bytes((0x10, value))
    if isinstance(value, int):
        return b"\x18" + _varint(value % 2**64)
    if isinstance(value, float):
        return struct.pack("<Bd", 0x21, value)
    return _field(5, b"".join(_field(1, _any_value(item)) for item in value))


def _field(number: int, data: bytes) -> bytes:
    return _head(number, len(data)) + data


def _head(number: int, length: int) -> bytes:
    key = number << 3 | 2
    return bytes((key, length)) if length < 0x80 else bytes((key,)) + _varint(length)


def _varint(number: int) -> bytes:
    digits = []
    while number >= 0x80:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes((*digits, number))


def _varints(data: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in data:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            yield number
            number = shift = 0
