"""What each API's module provides, and the little that they share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

Json = dict[str, Any]

START = "start"
AFTER_USER = "after:user"
AFTER_ASSISTANT = "after:assistant"

_SYSTEM_ROLES = ("system", "developer")


# The reasons for stopping, false where the reply has not ended; the input tokens; the output tokens.
Summary = tuple[list[Any], Any, Any]


class Api(Protocol):
    NAME: str
    HISTORY: str  # The request's field that holds the messages.
    SETTINGS: str  # The field that holds the temperature and the like, or "" where the request itself does.
    INLINE_TOOLS: tuple[bytes, ...]  # The types of item by which a history can declare a hosted tool.

    def history(self, body: Json) -> Sequence[Any]:
        """A request's messages, each with a `role` as Chat Completions names them, and `content`."""

    def site(self, body: Json) -> str:
        """Where in the agent this request is, read from the end of its history."""

    def conversation(self, body: Json) -> str | None:
        """The id of a conversation that the provider holds."""

    def first_call_id(self, history: Sequence[Any]) -> str | None:
        """The id of the first tool call in the first reply of a history."""

    def as_history(self, response: Json) -> Sequence[Any]:
        """A response as it will stand in the next request's `history`."""

    def assemble(self, events: Sequence[Json]) -> Json:
        """The response that would have come without streaming."""

    def summarise(self, response: Json) -> Summary: ...

    def with_system_text(self, body: Json, text: str) -> Json:
        """The fields that change when text joins the system prompt, where the collector puts it too."""


def field(item: Any, name: str) -> Any:
    """An item's key or attribute: histories mix dicts with the SDK's own objects."""
    return item.get(name) if isinstance(item, dict) else getattr(item, name, None)


def listed(value: Any) -> Sequence[Any]:
    """The value if it is a list, else nothing: iterating would use up the agent's generator."""
    return value if isinstance(value, (list, tuple)) else ()


def text_of(content: Any, separator: str = "") -> str:
    """A message's text alone, since agents move cache marks from one message to the next."""
    if isinstance(content, str):
        return content
    return separator.join(str(text) for part in listed(content) if (text := field(part, "text")))


def after_tools(names: Iterable[str | None]) -> str:
    return f"after:{min(filter(None, names), default='tool')}"


def site_in_blocks(
    backwards: Iterable[Any],
    result_in: Callable[[Any], Any],
    tool_names: Callable[[list[Any], Any], Iterable[Any]],
) -> str:
    """The site in an API whose tool results are blocks of a user's message. Give the latest first."""
    results: list[Any] = []
    site = AFTER_ASSISTANT
    for message in backwards:
        role = field(message, "role")
        if role == "assistant":
            return after_tools(tool_names(results, message)) if results else site
        if role == "user":
            blocks = listed(field(message, "content"))
            answers = [result for result in map(result_in, blocks) if result]
            says_more = not answers or any(not result_in(b) and not field(b, "cachePoint") for b in blocks)
            if says_more and not results:
                site = AFTER_USER
            if site != AFTER_USER:
                results += answers
    return START


def user_texts(api: Api, body: Json) -> list[str]:
    """What the user said, in order. Tool results, which some APIs send as the user, are left out."""
    said = (field(item, "content") for item in api.history(body) if field(item, "role") == "user")
    texts = (text_of(content, "\n") for content in said)
    return [text for text in texts if text.strip()]


def with_last_system_message_extended(history: Sequence[Any], text: str, part_type: str) -> list[Any] | None:
    """A history with text added to the last of its opening system messages, or None if it has none."""
    others = (index for index, item in enumerate(history) if field(item, "role") not in _SYSTEM_ROLES)
    last = next(others, len(history)) - 1
    if last < 0:
        return None
    changed = {**history[last], "content": extended(history[last].get("content"), text, part_type)}
    return [*history[:last], changed, *history[last + 1 :]]


def extended(content: Any, text: str, part_type: str = "") -> Any:
    """Content that ends with the text. Parts stay as they are, so a cache mark on the last still holds."""
    if isinstance(content, list | tuple):
        is_there = content and field(content[-1], "text") == text
        part = {"type": part_type, "text": text} if part_type else {"text": text}
        return content if is_there else [*content, part]
    if not content:
        return text
    return content if content.endswith(text) else f"{content}\n\n{text}"
