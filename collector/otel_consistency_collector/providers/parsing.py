"""Parses the JSON in spans and replies."""

import json
import math
import re
from collections.abc import Iterable
from functools import reduce
from typing import Any

import orjson

from ..model import IncompleteRequestError, Skip

MAX_NESTING = 100

_ORJSON_NESTING = 254  # What it will write.
_PADDING = reduce(lambda inner, _: [inner], range(_ORJSON_NESTING - MAX_NESTING), object())
_LAST_TOKEN = re.compile(r"[\w\\.+-]{0,12}(\.\.\..{0,40})?")  # With an ellipsis, if the cutter left one.


def loads(text: str | bytes, *, allow_nan: bool = True) -> Any:
    """Parses JSON. Raises ValueError or RecursionError.

    No one parser will do. orjson refuses lone surrogates, which prompts and replies do hold, and `json`
    alone would slow ingest down, since it takes several times as long.
    """
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        number = None if allow_nan else _finite
        decoded = text if isinstance(text, str) else text.decode("utf-8-sig", "replace")
        return json.loads(decoded, parse_constant=number, parse_float=number)


def parse(text: str) -> Any:
    """Parses JSON from a span. The IncompleteRequestError tells what was cut from what was never JSON."""
    try:
        value = loads(text, allow_nan=False)
    except RecursionError:
        raise IncompleteRequestError(Skip.TOO_LARGE) from None
    except ValueError as error:
        was_cut = isinstance(error, json.JSONDecodeError) and _was_cut(text, error)
        raise IncompleteRequestError(Skip.TRUNCATED if was_cut else Skip.MALFORMED) from None
    may_be_deep = len(text) >= 2000 or text.count("[") + text.count("{") > MAX_NESTING
    if may_be_deep and _is_too_deep(value):
        raise IncompleteRequestError(Skip.TOO_LARGE)
    return value


def structured(value: Any) -> Any:
    """A value that may be structured already, or JSON text. None if it is empty."""
    return parse(value) if isinstance(value, str) and value else value or None


def parse_or_none(text: object) -> Any:
    """Parses text that may as well be prose."""
    if not isinstance(text, str) or not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return parse(text)
    except IncompleteRequestError:
        return None


def dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _is_too_deep(value: Any) -> bool:
    # Writing is the quickest way to find a value's depth: pad it so that orjson's limit becomes ours.
    try:
        orjson.dumps(_PADDING, default=lambda _: value)
    except orjson.JSONEncodeError:  # Or it holds a lone surrogate.
        level = [value]
        for _ in range(MAX_NESTING):
            level = [child for item in level for child in _children(item)]
        return any(isinstance(item, dict | list) for item in level)
    return False


def _children(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _was_cut(text: str, error: json.JSONDecodeError) -> bool:
    """Text that was cut fails in a string or at its last token, such as half of `false` or of an escape."""
    if error.msg == "Extra data" or not text.lstrip().startswith(("{", "[")):
        return False
    return error.msg.startswith("Unterminated") or bool(_LAST_TOKEN.fullmatch(text, error.pos))


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(number)
    return value
