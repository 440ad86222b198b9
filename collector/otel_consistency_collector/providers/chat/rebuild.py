"""Writes a transcript as a Chat Completions request."""

from collections.abc import Iterator

from ...model import IncompleteRequestError, Json, Skip
from ..rebuilding.shapes import content_of, function_of, present, schema_of
from ..rebuilding.transcript import Media, Message, Reasoning, Text, ToolResult, ToolUse, Transcript
from ..thinking import is_reasoning_model
from .models import rereads_reasoning


def body(transcript: Transcript) -> Json:
    parameters = dict(transcript.parameters)
    if "max_tokens" in parameters and is_reasoning_model(transcript.model):
        parameters["max_completion_tokens"] = parameters.pop("max_tokens")
    history = [*(Message("system", [part]) for part in transcript.instructions), *transcript.messages]
    # Where one tool has its schema, the library records them, and a bare name is all that was declared.
    may_be_bare = any(map(schema_of, transcript.tools))
    tools = [{"type": "function", "function": function_of(tool, may_be_bare)} for tool in transcript.tools]
    messages = [written for message in history for written in _messages(message, transcript.model)]
    return parameters | present(model=transcript.model, messages=messages, tools=tools or None)


def check(transcript: Transcript) -> None:
    """Refuses an empty reply: it is what is left of a refusal, or of the `function_call` before tools."""
    if any(message.role == "assistant" and not message.parts for message in transcript.messages):
        raise IncompleteRequestError(Skip.INCOMPLETE)


def _messages(message: Message, model: str) -> Iterator[Json]:
    for part in message.parts:
        if isinstance(part, ToolResult):
            yield {"role": "tool", "tool_call_id": part.id, "content": content_of(part.parts, _block)}
    calls = [
        {"id": part.id, "type": "function", "function": {"name": part.name, "arguments": part.arguments_text}}
        | part.sent_back
        for part in message.parts
        if isinstance(part, ToolUse)
    ]
    content = content_of(message.parts, _block)
    if content is not None or calls:
        written = {"role": message.role, "content": content} | present(
            name=message.name, tool_calls=calls or None
        )
        thought = "".join(part.text for part in message.parts if isinstance(part, Reasoning))
        if thought and rereads_reasoning(model):
            written["reasoning_content"] = thought
        yield written | message.sent_back


def _block(part: Text | Media) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    if part.kind == "image":
        return {"type": "image_url", "image_url": present(url=part.url, detail=part.detail)}
    if part.base64 is None:  # The library fetched it for the request, and kept only its address.
        raise IncompleteRequestError(Skip.MISSING_MEDIA)
    if part.kind == "text":  # The API takes no such file, so a framework has put it into words of its own.
        raise IncompleteRequestError(Skip.INCOMPLETE)
    if part.kind == "audio":
        encoding = "wav" if "wav" in part.mime_type else "mp3"
        return {"type": "input_audio", "input_audio": {"data": part.base64, "format": encoding}}
    return {"type": "file", "file": {"filename": part.name, "file_data": part.url}}
