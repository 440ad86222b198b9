"""What each API's module provides, and the little that they share."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

Json = dict[str, Any]

START = "start"
AFTER_USER = "after:user"
AFTER_ASSISTANT = "after:assistant"


# The reasons for stopping, false where the reply has not ended; the input tokens; the output tokens.
Summary = tuple[list[Any], Any, Any]


class Api(Protocol):
    NAME: str
    HISTORY: str  # The request's field that holds the messages.
    INLINE_TOOLS: tuple[bytes, ...]  # The types of item by which a history can declare a hosted tool.

    def site(self, body: Json) -> str:
        """Where in the agent this request is, read from the end of its history."""

    def conversation(self, body: Json) -> str | None:
        """The id of a conversation that the provider holds."""

    def first_call_id(self, history: Sequence[Any]) -> str | None:
        """The id of the first tool call in the first reply of a history."""

    def as_history(self, response: Json) -> Sequence[Any]:
        """A response as it will stand in the next request."""

    def assemble(self, events: Sequence[Json]) -> Json:
        """The response that would have come without streaming."""

    def summarise(self, response: Json) -> Summary: ...


def field(item: Any, name: str) -> Any:
    """Histories mix dicts with the SDK's own objects."""
    return item.get(name) if isinstance(item, dict) else getattr(item, name, None)


def listed(value: Any) -> Sequence[Any]:
    """Never iterates over anything else: that would use up the agent's generator."""
    return value if isinstance(value, (list, tuple)) else ()


def text_of(content: Any) -> str:
    """Text alone, since agents move cache marks from one message to the next."""
    if isinstance(content, str):
        return content
    return "".join(str(field(part, "text") or "") for part in listed(content))


def after_tools(names: Iterable[str | None]) -> str:
    return f"after:{min(filter(None, names), default='tool')}"
