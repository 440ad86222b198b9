"""What the writers of all APIs share."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from ...model import IncompleteRequestError, Json, Skip
from ..parsing import structured
from .transcript import SYSTEM_ROLES, Media, Message, Part, Text, ToolResult, ToolUse, Transcript

_SCHEMA_FIELDS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema")


def present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def schema_of(tool: Json) -> Any:
    """An empty one takes no arguments."""
    function = tool.get("function") or tool
    given = next((function[name] for name in _SCHEMA_FIELDS if name in function), None)
    return given if isinstance(given, dict) else structured(given)


def function_of(tool: Json, may_be_bare: bool = False) -> Json:
    """A tool as Chat Completions declares a function. Raises IncompleteRequestError for any other tool."""
    function = tool.get("function") or tool
    kind = tool.get("type") or "function"
    schema = schema_of(tool)
    if kind != "function" and not (kind == "custom" and schema):
        # Of a tool that the agent runs, such as a shell, only the name was recorded.
        runs_here = re.match(
            "custom|bash|text_editor|computer|memory|local_shell|apply_patch|namespace", kind
        )
        raise IncompleteRequestError(Skip.MISSING_TOOLS if runs_here else Skip.HOSTED_TOOL)
    if not schema and not function.get("description"):
        # Libraries list only names unless told to do more. Some list a hosted tool that way.
        is_hosted = re.fullmatch("web_search|web_fetch|code_execution", function["name"])
        if is_hosted or (schema is None and not may_be_bare):
            raise IncompleteRequestError(Skip.HOSTED_TOOL if is_hosted else Skip.MISSING_TOOLS)
    return present(
        name=function["name"],
        description=function.get("description"),
        parameters=schema,
        strict=function.get("strict"),
    )


def content_of(parts: Sequence[Part], block: Callable[[Text | Media], Json]) -> str | list[Json] | None:
    """What is said and shown in `parts`. One text is a string, as agents mostly write it."""
    shown = [part for part in parts if isinstance(part, Text | Media)]
    if len(shown) == 1 and isinstance(shown[0], Text):
        return shown[0].text
    return [block(part) for part in shown] or None


def pop_output_cap(parameters: Json) -> object:
    caps = [
        parameters.pop(name, None) for name in ("max_output_tokens", "max_completion_tokens", "max_tokens")
    ]
    return next(filter(None, caps), None)


def schema_format(schema: Json, name: str = "response", strict: bool | None = None) -> Json:
    """A `response_format`. The API demands a name, which most libraries don't record."""
    return {"type": "json_schema", "json_schema": present(name=name, schema=schema, strict=strict)}


def system_and_turns(transcript: Transcript) -> tuple[list[Part], list[Message]]:
    """The system prompt, and the rest, in which the results of one reply's calls are one user's message."""
    system, history = list(transcript.instructions), list(transcript.messages)
    while history and history[0].role in SYSTEM_ROLES:
        system += history.pop(0).parts
    turns: list[Message] = []
    for are_results, group in groupby(history, lambda message: message.role == "tool"):
        run = list(group)
        turns += [Message("user", [part for each in run for part in each.parts])] if are_results else run
    return system, turns


def tool_names(transcript: Transcript) -> dict[str, str]:
    """Each call's tool by its id, for the APIs in which a result names its tool."""
    parts = (part for message in transcript.messages for part in message.parts)
    return defaultdict(str, {part.id: part.name for part in parts if isinstance(part, ToolUse)})


def result_text(result: ToolResult) -> str:
    """Raises IncompleteRequestError for a result with media."""
    texts = [part.text for part in result.parts if isinstance(part, Text)]
    if len(texts) < len(result.parts):
        raise IncompleteRequestError(Skip.MISSING_MEDIA)
    return "".join(texts)


def chosen_tool(choice: object) -> str:
    """The tool that a `tool_choice` names, if any."""
    return str(choice.get("function", choice).get("name", "")) if isinstance(choice, dict) else ""
