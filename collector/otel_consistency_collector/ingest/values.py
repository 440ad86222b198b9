"""Attribute values as Python values. Nothing is decoded until it is asked for."""

import base64
import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1.common_pb2 import AnyValue

from ..model import IncompleteRequestError, Skip
from ..model.ids import normalize_id
from ..providers.parsing import MAX_NESTING, parse, structured

_STRING_TAG = 0x0A
_USUAL_LENGTH_LIMITS = frozenset({4095, *(2**power for power in range(8, 21))})


class Attributes:
    __slots__ = ("raw",)

    def __init__(self, raw: Mapping[str, bytes]) -> None:
        self.raw = raw

    def __contains__(self, key: str) -> bool:
        return key in self.raw

    def get(self, key: str) -> Any:
        """None where it is absent. Raises IncompleteRequestError where it can't be decoded."""
        return decode(self.raw[key]) if key in self.raw else None

    def json(self, key: str) -> Any:
        """A value that may be structured, or JSON text. Raises IncompleteRequestError."""
        return structured(self.get(key))

    def label(self, *keys: str) -> str:
        """The first of `keys` that says something, as text that is safe to store. Never raises."""
        raw = self.raw
        for key in keys:
            if key in raw and (text := label_of(raw[key])):
                return text
        return ""

    def flag(self, key: str) -> bool:
        return key in self.raw and self.label(key).lower() in ("true", "1")

    def count(self, *keys: str) -> int:
        """0 where there is no plausible number."""
        digits = self.label(*keys)
        return int(digits) if digits.isdecimal() and len(digits) < 10 else 0

    def tree(self, prefix: str) -> dict[str, Any]:
        """Undo flattening: under `a.`, `a.0.role` gives {"0": {"role": ...}}."""
        root: dict[str, Any] = {}
        # A key sorts before those below it, which then replace its value.
        for key in sorted(key for key in self.raw if key.startswith(prefix)):
            *path, leaf = key[len(prefix) :].split(".", MAX_NESTING)
            node = root
            for step in path:
                if not isinstance(node.get(step), dict):
                    node[step] = {}
                node = node[step]
            node[leaf] = self.get(key)
        return root


def numbered(tree: Mapping[str, Any] | None) -> list[Any]:
    """The list that was flattened into `tree`. A gap in its numbers means lost attributes."""
    items = {int(key): value for key, value in (tree or {}).items() if key.isdecimal()}
    if any(index not in items for index in range(len(items))):
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES)
    return [items[index] for index in range(len(items))]


def decode(raw: bytes) -> Any:
    try:
        text = _string(raw)
        return _plain(AnyValue.FromString(raw)) if text is None else str(text, "utf-8")
    except (DecodeError, UnicodeDecodeError):
        raise IncompleteRequestError(Skip.MALFORMED) from None


def _string(raw: bytes) -> memoryview | None:
    """Most values are a tag byte, a length as a varint, and text. Protobuf would copy the text twice."""
    if raw and raw[0] == _STRING_TAG:
        length = 0
        for place, byte in enumerate(raw[1:5]):
            length |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                return memoryview(raw)[place + 2 :] if length == len(raw) - place - 2 else None
    return None


def _plain(value: AnyValue) -> Any:
    match value.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return [_plain(item) for item in value.array_value.values]
        case "kvlist_value":
            return {pair.key: _plain(pair.value) for pair in value.kvlist_value.values}
        case "bytes_value":
            return base64.b64encode(value.bytes_value).decode()
        case "double_value" if not math.isfinite(value.double_value):
            return None
        case field:
            return getattr(value, field)


def encode(value: str | bool) -> bytes:
    wrapped = AnyValue(bool_value=value) if isinstance(value, bool) else AnyValue(string_value=value)
    return wrapped.SerializeToString()


def label_of(raw: bytes) -> str:
    return _short_label(raw) if len(raw) < 128 else _decoded_label(raw)


def _decoded_label(raw: bytes) -> str:
    try:
        return normalize_id(decode(raw))
    except IncompleteRequestError:
        return ""


@lru_cache(4096)  # Most names, counts and flags recur.
def _short_label(raw: bytes) -> str:
    text = _string(raw)
    return _decoded_label(raw) if text is None else normalize_id(str(text, "utf-8", "replace"))


def check_flattened(attributes: Attributes, prefixes: tuple[str, ...]) -> None:
    """Raises IncompleteRequestError if a length limit cut a value, which leaves no mark in plain text."""
    # If anything was cut, the longest value was.
    values = (attributes.get(key) for key in attributes.raw if key.startswith(prefixes))
    longest = max((value for value in values if isinstance(value, str)), key=len, default="")
    if len(longest) in _USUAL_LENGTH_LIMITS:
        raise IncompleteRequestError(Skip.TRUNCATED)
    if longest.startswith(('{"', "[{")):
        try:
            parse(longest)
        except IncompleteRequestError as error:
            if error.skip is Skip.TRUNCATED:
                raise
