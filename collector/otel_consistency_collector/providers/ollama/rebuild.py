"""Writes a transcript as a request to Ollama's /api/chat."""

from collections.abc import Iterator

from ...model import IncompleteRequestError, Json, Skip
from ..parsing import structured
from ..rebuilding.shapes import function_of, pop_output_cap, present, result_text, tool_names
from ..rebuilding.transcript import Media, Message, Text, ToolResult, ToolUse, Transcript

_TOP_LEVEL = ("format", "think", "keep_alive")
_NOT_IN_THIS_API = ("n", "tool_choice", "parallel_tool_calls")


def body(transcript: Transcript) -> Json:
    history = [*(Message("system", [part]) for part in transcript.instructions), *transcript.messages]
    names = tool_names(transcript)
    tools = [{"type": "function", "function": function_of(tool)} for tool in transcript.tools]
    messages = [written for message in history for written in _messages(message, names)]
    return _parameters(transcript.parameters) | present(
        model=transcript.model, messages=messages, tools=tools or None
    )


def _parameters(recorded: Json) -> Json:
    options = {name: value for name, value in recorded.items() if name not in _NOT_IN_THIS_API}
    top = {name: options.pop(name) for name in _TOP_LEVEL if name in options}
    if (shape := options.pop("response_format", {})).get("type", "").startswith("json"):
        top["format"] = shape.get("json_schema", {}).get("schema") or "json"
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    options |= present(num_predict=pop_output_cap(options))
    return top | present(options=options or None)


def _messages(message: Message, names: dict[str, str]) -> Iterator[Json]:
    texts, images, calls = [], [], []
    for part in message.parts:
        match part:
            case Text():
                texts.append(part.text)
            case Media(kind="image", base64=str(data)):
                images.append(data)
            case Media():
                raise IncompleteRequestError(Skip.MISSING_MEDIA)
            case ToolUse():
                calls.append({"function": {"name": part.name, "arguments": structured(part.arguments) or {}}})
            case ToolResult():
                yield {"role": "tool", "tool_name": names[part.id], "content": result_text(part)}
    if texts or images or calls:
        role = "system" if message.role == "developer" else message.role
        yield present(role=role, content="".join(texts), images=images or None, tool_calls=calls or None)
