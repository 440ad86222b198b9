"""Writes a transcript as a Converse request."""

from ...model import IncompleteRequestError, Json, Skip
from ..messages.rebuild import check
from ..parsing import dump, structured
from ..rebuilding.shapes import chosen_tool, function_of, pop_output_cap, present, system_and_turns
from ..rebuilding.transcript import Media, Part, Reasoning, Text, ToolResult, ToolUse, Transcript

__all__ = ["body", "check"]  # Thinking needs its signature here as it does in Messages.

_NOT_IN_THIS_API = ("seed", "n", "frequency_penalty", "presence_penalty", "parallel_tool_calls")


def body(transcript: Transcript) -> Json:
    system, turns = system_and_turns(transcript)
    messages: list[Json] = []
    for turn in turns:
        if messages and messages[-1]["role"] == turn.role:  # Roles have to alternate.
            messages[-1]["content"] += _blocks(turn.parts)
        elif blocks := _blocks(turn.parts):
            messages.append({"role": turn.role, "content": blocks})
    left = {name: value for name, value in transcript.parameters.items() if name not in _NOT_IN_THIS_API}
    tools, choice = [_tool(tool) for tool in transcript.tools], _choice(left.pop("tool_choice", None))
    return _parameters(left) | present(
        model=transcript.model,
        system=_blocks(system) or None,
        messages=messages,
        toolConfig=present(tools=tools, toolChoice=choice) if tools else None,
    )


def _parameters(left: Json) -> Json:
    stop, shape = left.pop("stop", None), left.pop("response_format", {}).get("json_schema", {})
    config = present(
        maxTokens=pop_output_cap(left),
        temperature=left.pop("temperature", None),
        topP=left.pop("top_p", None),
        stopSequences=[stop] if isinstance(stop, str) else stop,
    )
    if "schema" in shape:
        structure = {"jsonSchema": present(name=shape.get("name"), schema=dump(shape["schema"]))}
        left["outputConfig"] = {"textFormat": {"type": "json_schema", "structure": structure}}
    extra = {name: left.pop(name) for name in ("top_k", "thinking") if name in left}
    return left | present(inferenceConfig=config or None, additionalModelRequestFields=extra or None)


def _choice(choice: Json | str | None) -> Json | None:
    if name := chosen_tool(choice):
        return {"tool": {"name": name}}
    if choice == "none":  # Converse can't say that, and each library has its own way round.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    return {"any" if choice == "required" else "auto": {}} if choice else None


def _tool(tool: Json) -> Json:
    function = function_of(tool)
    schema = function.pop("parameters", None) or {"type": "object"}
    return {"toolSpec": {**function, "inputSchema": {"json": schema}}}


def _blocks(parts: list[Part]) -> list[Json]:
    return [_block(part) for part in parts if part not in (Text(""), Reasoning(None))]


def _block(part: Part) -> Json:
    match part:
        case Text():
            return {"text": part.text}
        case ToolUse():
            return {
                "toolUse": {
                    "toolUseId": part.id,
                    "name": part.name,
                    "input": structured(part.arguments) or {},
                }
            }
        case ToolResult():
            status = "error" if part.is_error else None
            return {"toolResult": present(toolUseId=part.id, content=_blocks(part.parts), status=status)}
        case Media(kind="image", base64=str(data)):
            return {"image": {"format": part.mime_type.partition("/")[2], "source": {"bytes": data}}}
        case Media(mime_type="application/pdf", base64=str(data)):
            return {
                "document": {"format": "pdf", "name": part.name.partition(".")[0], "source": {"bytes": data}}
            }
        case Reasoning({"thinking": text, "signature": signature}):
            return {"reasoningContent": {"reasoningText": {"text": text, "signature": signature}}}
    raise IncompleteRequestError(Skip.MISSING_MEDIA if isinstance(part, Media) else Skip.INCOMPLETE)
