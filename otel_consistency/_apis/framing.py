"""Splits a streamed body into its events. Whatever was cut short or is no JSON object is left out."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

from .api import Json

_T = TypeVar("_T")

# Ids open a stream, and usage and the reason for stopping close it. The rest matters only when captured.
_EDGE_EVENTS = 6

_PRELUDE = struct.Struct(">III")  # An AWS frame's length, its headers' length, and a checksum.
_CHECKSUM_BYTES = 4
_FIXED_HEADER_BYTES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # By type. Others give their length.


def events(body: bytes, in_full: bool) -> list[Json]:
    """The framing is told from the first byte, as gateways often get the content type wrong."""
    if body.startswith(b"\0"):
        found = [_aws_event(*frame) for frame in _edges(list(_aws_frames(body)), in_full)]
    elif body.startswith(b"["):  # Gemini without `alt=sse`.
        found = json.loads(body.decode(errors="replace"))
    elif body.startswith(b"{"):
        found = [_parsed(line) for line in _edges(body.split(b"\n"), in_full)]
    else:
        if b"\r" in body:
            body = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        found = [_parsed(_data(block)) for block in _edges(body.split(b"\n\n"), in_full)]
    return [event for event in found if event and isinstance(event, dict)]


def _edges(items: list[_T], in_full: bool) -> list[_T]:
    if not in_full:
        del items[_EDGE_EVENTS:-_EDGE_EVENTS]
    return items


def _parsed(text: bytes) -> Json:
    with suppress(ValueError):
        return json.loads(text.decode(errors="replace"))  # type: ignore[no-any-return]
    return {}


def _data(block: bytes) -> bytes:
    """The data of a server-sent event. Gemini ends a stream that fails with a bare JSON error."""
    if block.startswith(b"{"):
        return block
    return b"\n".join([line[5:] for line in block.split(b"\n") if line.startswith(b"data:")])


def _aws_frames(body: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The headers and payload of each whole frame in AWS's binary event stream."""
    start = 0
    while start + _PRELUDE.size <= len(body):
        length, headers_length, _ = _PRELUDE.unpack_from(body, start)
        headers, end = start + _PRELUDE.size, start + length
        payload = headers + headers_length
        if not payload + _CHECKSUM_BYTES <= end <= len(body):
            return
        yield body[headers:payload], body[payload : end - _CHECKSUM_BYTES]
        start = end


def _aws_event(headers: bytes, payload: bytes) -> Json:
    """An event as `{type: payload}`. Invoke's chunks wrap the model's own events, which are given bare."""
    named = dict(_aws_headers(headers))
    if named.get(b":message-type", b"event") != b"event":
        return {"type": "error", "error": True}
    kind, event = named.get(b":event-type", b"").decode(), _parsed(payload)
    return _parsed(base64.b64decode(event["bytes"])) if kind == "chunk" else {kind: event}


def _aws_headers(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    while data:
        name, kind, data = data[1 : 1 + data[0]], data[1 + data[0]], data[2 + data[0] :]
        if (length := _FIXED_HEADER_BYTES.get(kind)) is None:
            length, data = int.from_bytes(data[:2]), data[2:]
        yield name, data[:length]
        data = data[length:]
