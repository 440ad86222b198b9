"""LangChain and LangGraph under OpenInference: `input.value` holds LangChain's own messages."""

import json
from contextlib import suppress
from typing import Any

from ....model import Content, IncompleteRequestError, Json, Skip
from ....providers import rebuild
from ....providers.rebuilding import parts
from ....providers.rebuilding.shapes import schema_format
from ....providers.rebuilding.transcript import Message, Part, ToolUse
from ...span import Span
from .flattened import described

_ROLES = {"SystemMessage": "system", "HumanMessage": "user", "AIMessage": "assistant", "ToolMessage": "tool"}
_CALL_BLOCKS = ("tool_use", "function_call", "tool_call", "invalid_tool_call")  # Repeated in `tool_calls`.


def is_input(given: Any) -> bool:
    match given:
        case {"messages": [[{"kwargs": dict(), "id": list()}, *_], *_]}:
            return True
    return False


def read(span: Span, given: Json, reply: Any) -> Content:
    # With this and `input.value`, nothing else on the span is needed.
    if "llm.invocation_parameters" not in span.attributes and span.lost_attributes:
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES)
    answer = _answer(reply)
    described_answer = answer["kwargs"].get("response_metadata", {}) if answer else {}
    transcript = described(span, described_answer.get("id") or "")
    transcript.messages = [_message(message) for message in given["messages"][0]]
    if answer:
        with suppress(IncompleteRequestError):
            transcript.answer = _message(answer).parts
    parameters = transcript.parameters
    parameters.pop("stream", None)  # It says false whatever was sent.
    shape = parameters.pop("response_format", None)
    if isinstance(shape, dict):  # Else it is the repr of a class.
        is_schema = shape.get("type") not in ("json_schema", "json_object", "text")
        parameters["response_format"] = (
            schema_format(shape, shape.get("title", "response")) if is_schema else shape
        )
    return rebuild(transcript)


def _answer(reply: Any) -> Json | None:
    match reply:
        case {"generations": [[{"message": {"kwargs": dict()} as message}, *_], *_]}:
            return dict(message)
    return None


def _role(class_path: Any) -> str:
    match class_path:
        case [*_, str(name)] if role := _ROLES.get(name.removesuffix("Chunk")):
            return role
    raise IncompleteRequestError(Skip.MALFORMED)


def _message(serialised: Json) -> Message:
    fields = serialised["kwargs"]
    role = fields.get("role") or _role(serialised["id"])
    role = fields.get("additional_kwargs", {}).get("__openai_role__", role)
    content = fields.get("content")
    if role == "tool":
        return Message(
            role, [parts.tool_result(fields["tool_call_id"], content, fields.get("status") == "error")]
        )
    if isinstance(content, list):
        content = [
            block for block in content if isinstance(block, str) or block.get("type") not in _CALL_BLOCKS
        ]
    calls: list[Part] = [
        ToolUse(call["id"], call["name"], json.dumps(call["args"], ensure_ascii=False))
        for call in fields.get("tool_calls") or ()
    ]
    calls += [
        ToolUse(call["id"], call["name"], call["args"]) for call in fields.get("invalid_tool_calls") or ()
    ]
    said = parts.parts_of((content or None) if calls else content)
    return Message(parts.role(role), said + calls, fields.get("name"))
