"""Writes a transcript as a Gemini request."""

import re

from ...model import IncompleteRequestError, Json, Skip
from ..parsing import parse_or_none, structured
from ..rebuilding.completeness import current_turn
from ..rebuilding.shapes import (
    chosen_tool,
    function_of,
    pop_output_cap,
    present,
    result_text,
    system_and_turns,
    tool_names,
)
from ..rebuilding.transcript import Media, Part, Text, ToolResult, ToolUse, Transcript
from ..shapes import string, table
from .format import camel_case

_SAMPLING = ("temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty")
_MODES = {"auto": "AUTO", "none": "NONE", "required": "ANY"}


def body(transcript: Transcript) -> Json:
    system, turns = system_and_turns(transcript)
    names = tool_names(transcript)
    contents = [
        {"role": "model" if turn.role == "assistant" else "user", "parts": parts}
        for turn in turns
        if (parts := _parts(turn.parts, names))
    ]
    functions = [_function(tool) for tool in transcript.tools]
    return _parameters(transcript.parameters) | present(
        model=transcript.model.removeprefix("models/"),
        systemInstruction={"parts": _parts(system, names)} if system else None,
        contents=contents,
        tools=[{"functionDeclarations": functions}] if functions else None,
    )


def needs_signatures(model: str) -> bool:
    """From Gemini 3 on, each reply's first call since the user last spoke needs its signature back."""
    return bool(re.search(r"gemini-([3-9]|\d\d)", model))


def check(transcript: Transcript) -> None:
    """Refuses calls that lost their signature."""
    if needs_signatures(transcript.model):
        for message in current_turn(transcript):
            calls = [part for part in message.parts if isinstance(part, ToolUse)]
            if calls and not _signature(calls[0]):
                raise IncompleteRequestError(Skip.INCOMPLETE)


def _parameters(recorded: Json) -> Json:
    left = {name: value for name, value in recorded.items() if name not in ("n", "parallel_tool_calls")}
    config = {camel_case(name): left.pop(name) for name in _SAMPLING if name in left}
    stop, shape = left.pop("stop", None), left.pop("response_format", {})
    config |= present(
        maxOutputTokens=pop_output_cap(left),
        stopSequences=[stop] if isinstance(stop, str) else stop,
        responseMimeType="application/json" if shape.get("type", "").startswith("json") else None,
        responseJsonSchema=shape.get("json_schema", {}).get("schema"),
    )
    if choice := left.pop("tool_choice", None):
        name = chosen_tool(choice)
        calling = {"mode": "ANY", "allowedFunctionNames": [name]} if name else {"mode": _MODES[choice]}
        left["toolConfig"] = {"functionCallingConfig": calling}
    return left | present(generationConfig=config or None)


def _function(tool: Json) -> Json:
    function = function_of(tool)
    schema = function.get("parameters") or None
    # Gemini's own kind of schema, with types in capitals, is no JSON Schema.
    field = "parameters" if schema and str(schema.get("type")).isupper() else "parametersJsonSchema"
    return present(name=function["name"], description=function.get("description"), **{field: schema})


def _parts(parts: list[Part], names: dict[str, str]) -> list[Json]:
    written: list[Json] = []
    for part in parts:
        match part:
            case Text(text) if text:
                written.append({"text": text})
            case Media(base64=str(data)):
                written.append({"inlineData": {"mimeType": part.mime_type, "data": data}})
            case Media():  # Some libraries fetch it and some pass it on.
                raise IncompleteRequestError(Skip.MISSING_MEDIA)
            case ToolUse():
                call = {"name": part.name, "args": structured(part.arguments) or {}}
                written.append(present(functionCall=call, thoughtSignature=_signature(part) or None))
            case ToolResult():
                value = parse_or_none(text := result_text(part))
                response = value if isinstance(value, dict) else {"content": text}
                written.append({"functionResponse": {"name": names[part.id], "response": response}})
    return written


def _signature(call: ToolUse) -> str:
    """LiteLLM may carry it in the call's id."""
    kept = table(table(call.sent_back.get("extra_content")).get("google")).get("thought_signature")
    return string(kept) or call.id.partition("__thought__")[2]
