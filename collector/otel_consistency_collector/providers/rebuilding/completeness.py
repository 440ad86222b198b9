"""Finds the signs that a transcript is not all that the model saw."""

import string
from collections.abc import Set
from itertools import takewhile

from ...model import IncompleteRequestError, Json, Skip
from ..parsing import dump
from .transcript import Media, Message, Part, ToolResult, ToolUse, Transcript

# A generous bound on the tokens in a text: prose has about four letters to a token, any other byte is at
# most one token, and a provider wraps the messages in a few of its own.
_LETTERS = (string.ascii_letters + " ").encode()
_LETTERS_PER_TOKEN = 2.5
_WRAPPING_TOKENS = 200


def check(transcript: Transcript, defined: Set[str], body: Json, stray_result: Skip | None) -> None:
    """Raises IncompleteRequestError unless `body`, with the `defined` tools, is all that the model saw."""
    parts = [part for message in transcript.messages for part in message.parts]
    if not parts or not transcript.model:
        raise IncompleteRequestError(Skip.INCOMPLETE if parts or transcript.instructions else Skip.NO_CONTENT)
    called = {part.id for part in parts if isinstance(part, ToolUse)}
    answered = {part.id for part in parts if isinstance(part, ToolResult)}
    if answered - called and stray_result:
        raise IncompleteRequestError(stray_result)
    chosen = {part.name for part in transcript.answer or () if isinstance(part, ToolUse)}
    if chosen - defined or (not defined and (called or answered or "tool" in transcript.finish_reason)):
        raise IncompleteRequestError(Skip.MISSING_TOOLS)
    if called != answered or "" in called or any(map(_lacks_its_result, transcript.messages)):
        raise IncompleteRequestError(Skip.INCOMPLETE)
    if transcript.unrecorded and _was_longer(transcript, parts, body):
        raise IncompleteRequestError(transcript.unrecorded)


def current_turn(transcript: Transcript) -> list[Message]:
    """The messages since the user last spoke. Providers want the model's reasoning in them back."""
    latest_first = takewhile(
        lambda message: message.role != "user" or any(isinstance(p, ToolResult) for p in message.parts),
        reversed(transcript.messages),
    )
    return list(latest_first)[::-1]


def _lacks_its_result(message: Message) -> bool:
    return message.role == "tool" and not any(isinstance(part, ToolResult) for part in message.parts)


def _was_longer(transcript: Transcript, parts: list[Part], body: Json) -> bool:
    nested = [inner for part in parts if isinstance(part, ToolResult) for inner in part.parts]
    has_media = any(isinstance(part, Media) for part in parts + nested)
    return not has_media and counted_more(transcript.input_tokens, body)


def counted_more(input_tokens: int, body: Json) -> bool:
    """Whether the provider counted far more tokens than this text could make."""
    if input_tokens <= _WRAPPING_TOKENS:
        return False
    text = dump(body).encode(errors="replace")
    others = len(text.translate(None, _LETTERS))
    return input_tokens > (len(text) - others) / _LETTERS_PER_TOKEN + others + _WRAPPING_TOKENS
