"""Untrusted text as compressed bytes, which may hold what a text column can't: NUL and half an emoji."""

import json
import threading
from typing import Any

import zstandard

from ..providers.shapes import json_bytes


class _Codec(threading.local):
    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=3)
        self.decompressor = zstandard.ZstdDecompressor()


_codec = _Codec()


def compress(data: bytes) -> bytes:
    return _codec.compressor.compress(data)


def decompress(packed: bytes) -> bytes:
    return _codec.decompressor.decompress(packed)


def pack(value: object) -> bytes:
    return compress(json_bytes(value))


def unpack(packed: bytes) -> Any:
    return json.loads(decompress(packed))
