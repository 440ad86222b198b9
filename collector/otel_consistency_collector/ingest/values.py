"""Attribute values, and the JSON inside them, as Python values. Nothing is decoded until it is asked for."""

import base64
import json
import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from hashlib import blake2b
from typing import Any

import orjson
from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1.common_pb2 import AnyValue

from ..model import Skip

MAX_NESTING = 100
MAX_LABEL_CHARACTERS = 200

_ORJSON_NESTING = 254  # What it will write.
_PADDING = reduce(lambda inner, _: [inner], range(_ORJSON_NESTING - MAX_NESTING), object())
_LAST_TOKEN = re.compile(r"[\w\\.+-]{0,12}(\.\.\..{0,40})?")  # With an ellipsis, if the cutter left one.
_STRING_TAG = 0x0A
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class IncompleteRequestError(Exception):
    """The telemetry does not hold a whole request."""

    def __init__(self, skip: Skip) -> None:
        super().__init__(skip)
        self.skip = skip


class Attributes:
    __slots__ = ("raw",)

    def __init__(self, raw: Mapping[str, bytes]) -> None:
        self.raw = raw

    def __contains__(self, key: str) -> bool:
        return key in self.raw

    def get(self, key: str) -> Any:
        """None where it is absent. Raises Hole where it can't be decoded."""
        return decode(self.raw[key]) if key in self.raw else None

    def json(self, key: str) -> Any:
        """A value that may be structured, or JSON text. Raises Hole."""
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
    """The list that was flattened into `tree`. A gap in its numbers is a hole."""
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
        return label(decode(raw))
    except IncompleteRequestError:
        return ""


@lru_cache(4096)  # Most names, counts and flags recur.
def _short_label(raw: bytes) -> str:
    text = _string(raw)
    return _decoded_label(raw) if text is None else label(str(text, "utf-8", "replace"))


def label(value: object) -> str:
    """Any scalar as bounded text. Long values that differ stay different."""
    if not isinstance(value, str):
        if isinstance(value, float) and value.is_integer():
            value = int(value)  # JavaScript has one kind of number.
        if isinstance(value, list) and len(value) == 1:
            return label(value[0])
        return label(str(value).lower()) if isinstance(value, int | float) else ""
    if not value.isprintable():
        value = _UNSTORABLE.sub("\ufffd", value)
    if len(value) > MAX_LABEL_CHARACTERS:
        return f"{value[: MAX_LABEL_CHARACTERS - 17]}~{blake2b(value.encode(), digest_size=8).hexdigest()}"
    return value


def structured(value: Any) -> Any:
    return parse(value) if isinstance(value, str) and value else value or None


def parse(text: str) -> Any:
    """JSON within the limit of nesting. Raises Hole, telling what was cut from what was never JSON."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return _parse_slowly(text)
    if len(text) < 2000 and text.count("[") + text.count("{") <= MAX_NESTING:
        return value
    # Writing is the quickest way to find a value's depth: pad it so that orjson's limit becomes ours.
    try:
        orjson.dumps(_PADDING, default=lambda _: value)
    except orjson.JSONEncodeError:
        raise IncompleteRequestError(Skip.TOO_LARGE) from None
    return value


def _parse_slowly(text: str) -> Any:
    """orjson refuses lone surrogates, which prompts do hold."""
    try:
        value = json.loads(text, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise IncompleteRequestError(Skip.TOO_LARGE) from None
    except json.JSONDecodeError as error:
        raise IncompleteRequestError(Skip.TRUNCATED if _was_cut(text, error) else Skip.MALFORMED) from None
    except ValueError:
        raise IncompleteRequestError(Skip.MALFORMED) from None
    level = [value]
    for _ in range(MAX_NESTING):
        level = [child for item in level for child in _children(item)]
    if any(isinstance(item, dict | list) for item in level):
        raise IncompleteRequestError(Skip.TOO_LARGE)
    return value


def _children(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _was_cut(text: str, error: json.JSONDecodeError) -> bool:
    """What is cut fails in a string or at its last token, such as half of `false` or of an escape."""
    if error.msg == "Extra data" or not text.lstrip().startswith(("{", "[")):
        return False
    return error.msg.startswith("Unterminated") or bool(_LAST_TOKEN.fullmatch(text, error.pos))


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(number)
    return value


def parse_or_none(text: object) -> Any:
    """For text that may as well be prose."""
    if not isinstance(text, str) or not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return parse(text)
    except IncompleteRequestError:
        return None


def dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
