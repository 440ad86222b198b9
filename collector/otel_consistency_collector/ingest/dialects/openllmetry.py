"""OpenLLMetry's flattened `gen_ai.prompt.N.*`. Its later releases follow the GenAI conventions."""

from contextlib import suppress

from ...model import Api, Content, IncompleteRequestError, Json, Skip
from ...providers import rebuild
from ...providers.parsing import parse_or_none
from ...providers.rebuilding import parts
from ...providers.rebuilding.transcript import Message, Transcript
from ..span import Dialect, Span
from ..values import check_flattened, numbered
from . import genai

# A limit on attributes takes the first or the last, by the SDK's version, so any of these will do.
_SIGNS = ("gen_ai.prompt.0.role", "gen_ai.completion.0.role", "gen_ai.completion.0.content")
_BLOCKS = (
    *("text", "input_text", "output_text", "tool_use", "tool_result", "thinking", "redacted_thinking"),
    *("image", "image_url", "input_image", "input_audio", "input_file"),
)


def _is_call(span: Span) -> bool:
    attributes = span.attributes
    if genai.MESSAGES in attributes or "traceloop.entity.input" in attributes:
        return False
    if kind := attributes.label("llm.request.type"):
        return kind in ("chat", "completion")
    operation = attributes.label("gen_ai.operation.name")
    return operation in ("", "chat") and any(key in attributes.raw for key in _SIGNS)


def _is_flattened(span: Span) -> bool:
    return "gen_ai.prompt.0.role" in span.attributes or "gen_ai.prompt.0.content" in span.attributes


def _read(span: Span) -> Content:
    attributes = span.attributes
    if "gen_ai.prompt.0.user" in attributes:  # The Completions API's prompt.
        raise IncompleteRequestError(Skip.UNSUPPORTED_API)
    transcript = _transcript(span) if _is_flattened(span) else genai.transcript(span)
    transcript.tools += numbered(attributes.tree("llm.request.functions."))
    # It leaves a Responses history's calls and results out, so that every step looks like the first.
    if transcript.api is Api.RESPONSES and transcript.tools:
        raise IncompleteRequestError(Skip.INCOMPLETE)
    return rebuild(transcript)


def _transcript(span: Span) -> Transcript:
    attributes = span.attributes
    transcript = genai.described(span)
    check_flattened(attributes, ("gen_ai.prompt.", "llm.request.functions."))
    transcript.messages = [_message(message) for message in numbered(attributes.tree("gen_ai.prompt."))]
    with suppress(IncompleteRequestError):
        answers = numbered(attributes.tree("gen_ai.completion."))
        if answer := next((answer for answer in answers if answer.get("role") != "thinking"), None):
            calls = numbered(answer.get("tool_calls"))
            transcript.answer = parts.chat_message({**answer, "role": "assistant", "tool_calls": calls}).parts
            transcript.finish_reason = answer.get("finish_reason") or transcript.finish_reason
    return transcript


def _message(message: Json) -> Message:
    content, calls = message.get("content"), numbered(message.get("tool_calls"))
    if content is None and not calls and message.get("role") != "tool":
        raise IncompleteRequestError(Skip.INCOMPLETE)
    # A list of blocks is written as JSON, like text that happens to be JSON.
    blocks = parse_or_none(content)
    if isinstance(blocks, list) and any(isinstance(b, dict) and b.get("type") in _BLOCKS for b in blocks):
        is_a_tools_own_json = message.get("role") == "tool" and "text" not in blocks[0]
        content = content if is_a_tools_own_json else blocks
    elif calls and content in ("null", "None"):
        content = None
    return parts.chat_message({"role": "user", **message, "content": content, "tool_calls": calls})


def _awaits_events(span: Span) -> bool:
    return "llm.request.type" in span.attributes and not _is_flattened(span) and genai.awaits_events(span)


DIALECT = Dialect(_is_call, _read, awaits_events=_awaits_events)
