"""Writes a transcript as a Responses request."""

from collections.abc import Iterator
from dataclasses import replace

from ...model import Json
from ..rebuilding.shapes import content_of, function_of, pop_output_cap, present
from ..rebuilding.transcript import Media, Message, Part, Reasoning, Text, ToolResult, ToolUse, Transcript

# Frameworks record these, and leave them out of the request since the API has none of them.
_NOT_IN_THIS_API = ("seed", "stop", "n", "top_k", "frequency_penalty", "presence_penalty")


def body(transcript: Transcript) -> Json:
    transcript.messages = _with_call_ids(transcript.messages)
    instructions = "\n\n".join(part.text for part in transcript.instructions if isinstance(part, Text))
    return _parameters(transcript.parameters) | present(
        model=transcript.model,
        instructions=instructions or None,
        input=[item for message in transcript.messages for item in _items(message)],
        tools=[{"type": "function", **function_of(tool)} for tool in transcript.tools] or None,
    )


def _with_call_ids(messages: list[Message]) -> list[Message]:
    """OpenLLMetry records a call under its item's id, which no result names. They are paired by order."""
    parts = [part for message in messages for part in message.parts]
    calls = [part.id for part in parts if isinstance(part, ToolUse)]
    results = [part.id for part in parts if isinstance(part, ToolResult)]
    items = [call for call in calls if call.startswith("fc_") and call not in results]
    unpaired = [result for result in results if result not in calls] if items else []
    if not items or len(items) != len(unpaired):
        return messages
    ids = dict(zip(items, unpaired, strict=True))

    def renamed(part: Part) -> Part:
        return replace(part, id=ids.get(part.id, part.id)) if isinstance(part, ToolUse) else part

    return [replace(message, parts=list(map(renamed, message.parts))) for message in messages]


def _parameters(recorded: Json) -> Json:
    parameters = {name: value for name, value in recorded.items() if name not in _NOT_IN_THIS_API}
    cap = pop_output_cap(parameters)
    if effort := parameters.pop("reasoning_effort", None):
        parameters["reasoning"] = {**parameters.get("reasoning", {}), "effort": effort}
    if shape := parameters.pop("response_format", None):
        flat = {"type": shape["type"], **shape.get("json_schema", {})}
        parameters["text"] = {**parameters.get("text", {}), "format": flat}
    if verbosity := parameters.pop("verbosity", None):
        parameters["text"] = {**parameters.get("text", {}), "verbosity": verbosity}
    choice = parameters.get("tool_choice")
    if isinstance(choice, dict) and "function" in choice:
        parameters["tool_choice"] = {"type": "function", **choice["function"]}
    return parameters | present(max_output_tokens=cap)


def _items(message: Message) -> Iterator[Json]:
    for part in message.parts:
        if isinstance(part, Reasoning) and part.block:
            yield part.block
        elif isinstance(part, ToolResult):
            output = content_of(part.parts, _block)
            yield {"type": "function_call_output", "call_id": part.id, "output": output}
    if message.role == "assistant":
        if said := "".join(part.text for part in message.parts if isinstance(part, Text)):
            yield {"role": "assistant", "content": said}
    elif (content := content_of(message.parts, _block)) is not None:
        yield {"role": message.role, "content": content}
    for part in message.parts:
        if isinstance(part, ToolUse):
            arguments = part.arguments_text
            yield {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": arguments}


def _block(part: Text | Media) -> Json:
    if isinstance(part, Text):
        return {"type": "input_text", "text": part.text}
    if part.kind == "image":
        return present(type="input_image", image_url=part.url, detail=part.detail)
    if part.base64 is None:
        return {"type": "input_file", "file_url": part.url}
    return {"type": "input_file", "filename": part.name, "file_data": part.url}
