"""Writes a transcript as an Anthropic Messages request."""

from base64 import b64decode

from ...model import IncompleteRequestError, Json, Skip
from ..parsing import structured
from ..rebuilding.completeness import current_turn
from ..rebuilding.shapes import content_of, function_of, pop_output_cap, present, system_and_turns
from ..rebuilding.transcript import (
    Media,
    Message,
    Part,
    Reasoning,
    Text,
    ToolResult,
    ToolUse,
    Transcript,
)

_NOT_IN_THIS_API = ("seed", "n", "frequency_penalty", "presence_penalty", "reasoning_effort")


def body(transcript: Transcript) -> Json:
    system, turns = system_and_turns(transcript)
    return _parameters(transcript.parameters) | present(
        model=transcript.model,
        system=content_of(system, _block),
        messages=_messages(turns),
        tools=[_tool(tool) for tool in transcript.tools] or None,
    )


def check(transcript: Transcript) -> None:
    """Refuses thinking that lost its signature. Claude sees all of it since the user last spoke."""
    if any(Reasoning(None) in message.parts for message in current_turn(transcript)):
        raise IncompleteRequestError(Skip.INCOMPLETE)


def _parameters(recorded: Json) -> Json:
    parameters = {name: value for name, value in recorded.items() if name not in _NOT_IN_THIS_API}
    cap = 0 if parameters.get("max_tokens") == 0 else pop_output_cap(parameters)  # 0 only warms the cache.
    stop = parameters.pop("stop", None)
    if schema := parameters.pop("response_format", {}).get("json_schema", {}).get("schema"):
        shape = {"type": "json_schema", "schema": schema}
        parameters["output_config"] = {**parameters.get("output_config", {}), "format": shape}
    choice = parameters.get("tool_choice")
    if isinstance(choice, str):
        parameters["tool_choice"] = {"type": "any" if choice == "required" else choice}
    elif choice and "function" in choice:
        parameters["tool_choice"] = {"type": "tool", "name": choice["function"]["name"]}
    return parameters | present(max_tokens=cap, stop_sequences=[stop] if isinstance(stop, str) else stop)


def _tool(tool: Json) -> Json:
    function = function_of(tool)
    schema = function.pop("parameters", None) or {"type": "object"}
    return {**function, "input_schema": schema}


def _messages(turns: list[Message]) -> list[Json]:
    written: list[Json] = []
    for turn in turns:
        parts = [part for part in turn.parts if part not in (Reasoning(None), Text(""))]
        if len(parts) == 1 and isinstance(parts[0], Text):
            written.append({"role": turn.role, "content": parts[0].text})
        elif parts:
            written.append({"role": turn.role, "content": [_block(part) for part in parts]})
    return written


def _block(part: Part) -> Json:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case ToolUse():
            arguments = structured(part.arguments) or {}
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": arguments}
        case ToolResult():
            content = content_of(part.parts, _block)
            return present(
                type="tool_result", tool_use_id=part.id, content=content, is_error=part.is_error or None
            )
        case Media(kind="text", base64=str(data)):  # The API takes plain text only as text.
            source = {"type": "text", "media_type": "text/plain", "data": b64decode(data).decode()}
            return {"type": "document", "source": source}
        case Media():
            inline: Json = {"type": "base64", "media_type": part.mime_type, "data": part.base64}
            source = {"type": "url", "url": part.url} if part.base64 is None else inline
            return {"type": "image" if part.kind == "image" else "document", "source": source}
        case Reasoning():
            return part.block or {}
