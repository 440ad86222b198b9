"""JSON that others wrote, read and written again. A value of the wrong shape reads as an empty one."""

import json
from hashlib import blake2b

import orjson

from ..model import Json

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def qualified(namespace: object, name: object) -> str:
    """A tool's name, with that of its namespace or toolset. Two of those may each have a tool of one name."""
    return f"{namespace}.{string(name)}" if string(namespace) else string(name)


def count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 2**40 else 0


def json_text(value: object) -> str:
    """Text as it is, and anything else as JSON."""
    if isinstance(value, str):
        return value
    try:
        return "" if value is None else _encode(value)
    except (RecursionError, ValueError):
        return ""


def json_bytes(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # Lone surrogates, integers past 64 bits and deep nesting.
        return json.dumps(value, separators=(",", ":")).encode()


def content_text(content: object, separator: str = "\n") -> str:
    """A message's content as text. Reasoning and tool calls are no part of it."""
    if not isinstance(content, list):
        return json_text(content)
    return separator.join(filter(None, map(_part_text, content)))


def with_text(content: object, text: str, part_type: str = "text") -> object:
    """`content` with `text` at its end. Parts stay as they are, since they may be cached."""
    if isinstance(content, list):
        return [*content, {"type": part_type, "text": text}]
    return f"{content}\n\n{text}" if content else text


_UNSPOKEN = frozenset(
    {"thinking", "redacted_thinking", "reasoning", "reasoning_text", "tool_use", "compaction"}
)


def _part_text(part: object) -> str:
    if not isinstance(part, dict):
        return json_text(part)
    kind = string(part.get("type"))
    if kind in _UNSPOKEN:
        return ""
    text = part.get("text", part.get("refusal"))
    if isinstance(text, str):
        return text
    # Agents move their cache marks from step to step, and the digest must stay the same.
    media = json_text({key: value for key, value in part.items() if key != "cache_control"})
    digest = blake2b(media.encode(errors="surrogatepass"), digest_size=4).hexdigest()
    return f"[{kind.removeprefix('input_').removesuffix('_url')[:32] or 'media'} {digest}]"
