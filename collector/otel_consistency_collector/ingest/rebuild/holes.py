"""Signs that a transcript is not all that the model saw."""

import string

from ...model import Api, Json, Skip
from ..values import Attributes, IncompleteRequestError, dump, parse
from .transcript import Media, Message, Part, Reasoning, ToolResult, ToolUse, Transcript

# A generous bound on the tokens in a text: prose has about four letters to a token, any other byte is at
# most one token, and a provider wraps the messages in a few of its own.
_LETTERS = (string.ascii_letters + " ").encode()
_LETTERS_PER_TOKEN = 2.5
_WRAPPING_TOKENS = 200
_USUAL_LENGTH_LIMITS = frozenset({4095, *(2**power for power in range(8, 21))})


def check(transcript: Transcript, body: Json) -> None:
    """Raises Hole."""
    parts = [part for message in transcript.messages for part in message.parts]
    if not parts or not transcript.model:
        raise IncompleteRequestError(Skip.INCOMPLETE if parts or transcript.instructions else Skip.NO_CONTENT)
    called = {part.id for part in parts if isinstance(part, ToolUse)}
    answered = {part.id for part in parts if isinstance(part, ToolResult)}
    if answered - called and transcript.api is Api.RESPONSES:
        raise IncompleteRequestError(Skip.SERVER_STATE)  # The call is in a response that the provider holds.
    defined = {tool.get("function", tool)["name"] for tool in body.get("tools", ())}
    chosen = {part.name for part in transcript.answer or () if isinstance(part, ToolUse)}
    if chosen - defined or (not defined and (called or answered or "tool" in transcript.finish_reason)):
        raise IncompleteRequestError(Skip.MISSING_TOOLS)
    if called != answered or "" in called or any(_is_hollow(transcript.api, m) for m in transcript.messages):
        raise IncompleteRequestError(Skip.INCOMPLETE)
    if transcript.api is Api.MESSAGES and _lacks_thinking(transcript):
        raise IncompleteRequestError(Skip.INCOMPLETE)
    if transcript.unrecorded and _was_longer(transcript, parts, body):
        raise IncompleteRequestError(transcript.unrecorded)


def _is_hollow(api: Api, message: Message) -> bool:
    """What is left of a refusal, or of the `function_call` and its result that came before tools."""
    if message.role == "tool":
        return not any(isinstance(part, ToolResult) for part in message.parts)
    return api is Api.CHAT and message.role == "assistant" and not message.parts


def _lacks_thinking(transcript: Transcript) -> bool:
    """Since the user last spoke, Claude sees its own thinking, which is refused without its signature."""
    for message in reversed(transcript.messages):
        if message.role == "user" and not any(isinstance(part, ToolResult) for part in message.parts):
            break
        if Reasoning(None) in message.parts:
            return True
    return False


def _was_longer(transcript: Transcript, parts: list[Part], body: Json) -> bool:
    """Whether the provider counted far more tokens than this text could make."""
    if transcript.input_tokens <= _WRAPPING_TOKENS:
        return False
    nested = [inner for part in parts if isinstance(part, ToolResult) for inner in part.parts]
    if any(isinstance(part, Media) for part in parts + nested):
        return False
    text = dump(body).encode(errors="replace")
    others = len(text.translate(None, _LETTERS))
    return transcript.input_tokens > (len(text) - others) / _LETTERS_PER_TOKEN + others + _WRAPPING_TOKENS


def check_flattened(attributes: Attributes, prefixes: tuple[str, ...]) -> None:
    """A length limit cuts plain text with no mark. If anything was cut, the longest value was."""
    values = (attributes.get(key) for key in attributes.raw if key.startswith(prefixes))
    longest = max((value for value in values if isinstance(value, str)), key=len, default="")
    if len(longest) in _USUAL_LENGTH_LIMITS:
        raise IncompleteRequestError(Skip.TRUNCATED)
    if longest.startswith(('{"', "[{")):
        try:
            parse(longest)
        except IncompleteRequestError as hole:
            if hole.skip is Skip.TRUNCATED:
                raise
