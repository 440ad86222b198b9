"""Tool definitions for a recording that has none, from the calls that it does have."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ....model import Json

_MAX_DEPTH = 5  # Providers limit a schema's nesting.
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


class DerivedTools:
    """A tool for each name called in a file, since an agent has more than it calls in one run.

    It has its arguments' names and types. Values stay out: an enum or an example would steer the replay.
    """

    def __init__(self) -> None:
        self._examples: dict[str, dict[str, Json]] = defaultdict(dict)  # By tool, one of each shape.
        self._fields: dict[int, Json] = defaultdict(dict)  # By system prompt, which stands for an agent.
        self._callers: set[int] = set()

    def __len__(self) -> int:
        return len(self._examples)

    def fields_for(self, system_prompt: str, messages: Iterable[Json]) -> Json:
        """Takes note of a history's calls. `supply` puts the tools in the table that is returned."""
        for call in (call["function"] for message in messages for call in message.get("tool_calls", ())):
            self._callers.add(hash(system_prompt))
            examples = self._examples[call["name"]]
            with suppress(ValueError, RecursionError):
                if isinstance(shape := _shape(json.loads(call["arguments"])), dict):
                    examples.setdefault(repr(shape), shape)
        return self._fields[hash(system_prompt)]

    def supply(self) -> None:
        tools = [
            {"type": "function", "function": {"name": name, "parameters": _schema([*seen.values()] or [{}])}}
            for name, seen in sorted(self._examples.items())
        ]
        for prompt in self._callers:
            self._fields[prompt]["tools"] = tools


def _shape(value: Any) -> Any:
    """The value with the empty one of its type for each number and text, and no item twice."""
    if isinstance(value, dict):
        return {name: _shape(field) for name, field in value.items()}
    if isinstance(value, list):
        return list({repr(shape): shape for shape in map(_shape, value)}.values())
    return type(value)()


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
