"""OpenInference's `llm.*` attributes, for a span that does not hold the request itself."""

from contextlib import suppress
from typing import Any

from ....model import Api, Content, IncompleteRequestError, Json, Skip
from ....providers import api_of, rebuild
from ....providers.parsing import structured
from ....providers.rebuilding import parts
from ....providers.rebuilding.transcript import Message, Part, Text, ToolUse, Transcript
from ...span import Span
from ...values import check_flattened, numbered

# A framework's own settings, which it records beside those that it sends.
_NOT_SENT = frozenset(
    {"model", "model_name", "model_id", "messages", "tools", "model_kwargs", "extra_args", "streaming"}
    | {"default_request_timeout", "stream_usage", "include_usage", "use_responses_api", "output_version"}
    | {"azure_deployment", "deployment_name", "openai_api_version", "model_impl", "retry", "betas"}
    | {"context_window", "num_output", "is_chat_model", "is_function_calling_model", "system_role", "strict"}
)


def read(span: Span, given: Any, reply: Any) -> Content:
    attributes = span.attributes
    if span.lost_attributes:
        raise IncompleteRequestError(Skip.DROPPED_ATTRIBUTES)
    if "llm.prompts" in attributes or "llm.prompts.0.prompt.text" in attributes:
        raise IncompleteRequestError(Skip.UNSUPPORTED_API)
    transcript = described(span)
    history = given.get("messages") if isinstance(given, dict) else given
    if isinstance(history, list) and history and all(_is_chat_message(message) for message in history):
        transcript.messages = [parts.chat_message(message) for message in history]
        if isinstance(given, dict):
            transcript.tools = transcript.tools or given.get("tools") or []
            transcript.parameters |= _sent(given)
    elif recorded := numbered(attributes.tree("llm.input_messages.")):
        if not isinstance(given, dict | list):  # Longer JSON that is whole shows that nothing was cut.
            check_flattened(attributes, ("llm.input_messages.",))
        transcript.messages = [_message(entry["message"]) for entry in recorded]
    elif isinstance(given, str):
        transcript.messages = [Message("user", [Text(given)])]
    if span.origin.scope.endswith("openai_agents"):
        transcript.unrecorded = None if transcript.tools else Skip.MISSING_TOOLS
        # Its settings are named as in Responses, whichever API it calls.
        if effort := transcript.parameters.pop("reasoning", {}).get("effort"):
            transcript.parameters["reasoning_effort"] = effort
    transcript.answer = answer(span, reply)
    return rebuild(transcript)


def described(span: Span, response_id: str = "") -> Transcript:
    """All that a span says about a call, but for its messages."""
    attributes = span.attributes
    recorded = attributes.json("llm.invocation_parameters") or {}
    recorded = {**recorded, **(recorded.get("model_kwargs") or {}), **(recorded.get("extra_args") or {})}
    api = api_of(attributes.label("llm.system", "llm.provider"), response_id)
    model = recorded.get("model") or recorded.get("model_name") or recorded.get("azure_deployment")
    tools = recorded.get("tools") or [
        structured(entry["tool"]["json_schema"]) for entry in numbered(attributes.tree("llm.tools."))
    ]
    return Transcript(
        Api.CHAT if span.origin.scope.endswith("litellm") else api,
        model or attributes.label("llm.request.model_name", "llm.model_name"),
        messages=[],
        tools=tools,
        parameters=_sent(recorded),
        finish_reason=attributes.label("llm.finish_reason"),
        input_tokens=attributes.count("llm.token_count.prompt"),
    )


def _sent(settings: Json) -> Json:
    return {
        name: value
        for name, value in settings.items()
        if value is not None and name not in _NOT_SENT and not name.startswith(("_", "ls_"))
    }


def _is_chat_message(message: Any) -> bool:
    return (
        isinstance(message, dict) and "role" in message and bool(message.keys() & {"content", "tool_calls"})
    )


def answer(span: Span, reply: Any) -> list[Part] | None:
    """None where it is absent, hidden or cut."""
    with suppress(IncompleteRequestError):
        if isinstance(reply, str) and reply.startswith(('{"', "[{")):  # It would have parsed, were it whole.
            return None
        if recorded := numbered(span.attributes.tree("llm.output_messages.")):
            return _message({"role": "assistant", **recorded[0]["message"]}).parts
        match reply:
            case {"choices": [{"message": message}, *_]}:
                return parts.chat_message({"role": "assistant", **message}).parts
            case ({"role": _} as message) | [{"role": _} as message]:
                return parts.chat_message(message).parts
            case [{"object": "response", "output": list(items)}]:  # A stream, in the Agents SDK.
                return [part for item in items for part in _output(item)]
            case str():
                return [parts.text(reply)]
    return None


def _output(item: Json) -> list[Part]:
    if item["type"] == "function_call":
        return [ToolUse(item["call_id"], item["name"], item["arguments"])]
    return parts.parts_of(item["content"]) if item["type"] == "message" else []


def _message(message: Json) -> Message:
    blocks = [entry.get("message_content", {}) for entry in numbered(message.get("contents"))]
    # Calls are listed twice where they are blocks of content.
    content = [_block(block) for block in blocks if block.get("type") != "tool_use"] or message.get("content")
    calls = [entry["tool_call"] for entry in numbered(message.get("tool_calls"))]
    if content is None and not calls and message["role"] != "tool":
        raise IncompleteRequestError(Skip.INCOMPLETE)
    role = "tool" if "tool_call_id" in message else message["role"]
    return parts.chat_message({**message, "role": role, "content": content, "tool_calls": calls})


def _block(block: Json) -> Json:
    if block.get("type") == "image":
        return {"type": "image", "url": block.get("image", {}).get("image", {}).get("url")}
    return {"type": "reasoning", "text": block.get("text")} if block.get("type") == "reasoning" else block
