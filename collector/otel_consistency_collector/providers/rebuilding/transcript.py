"""A call as another library recorded it, in no API's shape."""

import mimetypes
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ...model import Api, Json, Skip
from ..parsing import dump

SYSTEM_ROLES = ("system", "developer")


@dataclass(frozen=True, slots=True)
class Text:
    text: str


@dataclass(frozen=True, slots=True)
class Media:
    url: str  # A `data:` URL where the bytes are inline.
    mime_type: str = "image/*"
    detail: str | None = None
    filename: str | None = None

    @property
    def kind(self) -> str:
        return self.mime_type.partition("/")[0]

    @property
    def name(self) -> str:
        """The APIs demand one, and tell a file's type by its ending."""
        return self.filename or f"document{mimetypes.guess_extension(self.mime_type) or '.pdf'}"

    @property
    def base64(self) -> str | None:
        return self.url.partition(",")[2] if self.url.startswith("data:") else None


@dataclass(frozen=True, slots=True)
class ToolUse:
    id: str
    name: str
    arguments: Any  # Text as the model wrote it, or what a library parsed from that.
    sent_back: Json = field(default_factory=dict, compare=False)  # As `parts.sent_back` finds it.

    @property
    def arguments_text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else dump(self.arguments or {})


@dataclass(frozen=True, slots=True)
class ToolResult:
    id: str
    parts: "list[Part]"
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class Reasoning:
    block: Json | None = None  # In its API's own shape, where its signature or ciphertext was kept.
    text: str = field(default="", compare=False)


Part = Text | Media | ToolUse | ToolResult | Reasoning


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    parts: list[Part]
    name: str | None = None
    sent_back: Json = field(default_factory=dict, compare=False)


@dataclass(slots=True)
class Transcript:
    api: Api
    model: str
    _: KW_ONLY
    messages: list[Message]
    instructions: list[Part] = field(default_factory=list)  # A system prompt that is apart from the messages.
    tools: list[Json] = field(default_factory=list)  # Each in any API's or library's shape.
    parameters: Json = field(default_factory=dict)  # Named as in Chat Completions, or in the call's own API.
    answer: list[Part] | None = None
    finish_reason: str = ""
    streamed: bool = False
    # What this library may have left out with no sign but the provider's count of input tokens.
    unrecorded: Skip | None = None
    input_tokens: int = 0
