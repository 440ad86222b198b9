"""Tool definitions for a recording that has none, from the calls that it does have."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ....model import Json

_MAX_DEPTH = 5  # Providers limit a schema's nesting.
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


def derive_tools(messages: Iterable[Json]) -> list[Json]:
    """A tool for each name called, with its arguments' names and types.

    Values stay out: an enum or an example would steer the replay.
    """
    seen: dict[str, list[Json]] = defaultdict(list)
    for message in messages:
        for call in message.get("tool_calls", ()):
            examples = seen[call["function"]["name"]]
            with suppress(ValueError, RecursionError):
                if isinstance(arguments := json.loads(call["function"]["arguments"]), dict):
                    examples.append(arguments)
    return [
        {"type": "function", "function": {"name": name, "parameters": _schema(seen[name] or [{}])}}
        for name in sorted(seen)
    ]


def _schema(examples: list[Any], depth: int = 0) -> Json:
    types = {_TYPES[type(value)] for value in examples if value is not None}
    if "number" in types:
        types.discard("integer")
    if len(types) != 1 or depth > _MAX_DEPTH:
        return {}
    schema: Json = {"type": types.pop()}
    given = [value for value in examples if value is not None]
    if schema["type"] == "array":
        schema["items"] = _schema([item for value in given for item in value], depth + 1)
    elif schema["type"] == "object":
        fields = defaultdict(list)
        for value in given:
            for name, field in value.items():
                fields[name].append(field)
        schema["properties"] = {name: _schema(values, depth + 1) for name, values in fields.items()}
        schema["required"] = [name for name, values in fields.items() if len(values) == len(given)]
    return schema
