"""What an agent asked a model."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from .skip import Skip

Json = dict[str, Any]


class Api(StrEnum):
    """The provider APIs. What we know of each is in its folder under `providers/`."""

    CHAT = "openai.chat"
    RESPONSES = "openai.responses"
    MESSAGES = "anthropic.messages"
    GEMINI = "gemini.generate_content"
    CONVERSE = "bedrock.converse"
    INVOKE = "bedrock.invoke"
    OLLAMA = "ollama.chat"
    OLLAMA_GENERATE = "ollama.generate"


class Fidelity(StrEnum):
    EXACT = "exact"  # As sent.
    REBUILT = "rebuilt"  # From another library's attributes.
    REDACTED = "redacted"  # Text was removed.


class Mode(StrEnum):
    FAITHFUL = "faithful"  # As recorded: measures what production does.
    STRESS = "stress"  # Warmer and unseeded: exposes near-ties that are quiet today.


@dataclass(frozen=True, slots=True)
class Upstream:
    """Where the agent's call went, as far as its span says. It never chooses a host."""

    provider: str = ""  # A name in `providers.directory`. Empty for a gateway, or where nothing says.
    route: str = ""  # What matters of the URL's path, for `providers.routes`.
    api: Api | None = None  # The one that it went in, where a library recorded it as Chat Completions.

    def to_text(self) -> str:
        """The stored form."""
        return f"{self.provider} {self.api or ''} {self.route}".rstrip()

    @classmethod
    def from_text(cls, stored: str) -> Self:
        provider, api, route = (*stored.split(" ", 2), "", "")[:3]
        return cls(provider, route, Api(api) if api else None)


UNKNOWN_UPSTREAM = Upstream()


@dataclass(frozen=True, slots=True)
class Request:
    """A request body in its own API's shape. Nobody changes `body`: copy it.

    The body always names its `model`, even for an API that takes the model in the URL.
    """

    api: Api
    body: Json
    upstream: Upstream = UNKNOWN_UPSTREAM
    # As the live call counted them, cached ones included. 0 where it did not say. A span may say anything.
    input_tokens: int = field(default=0, kw_only=True, compare=False)

    @property
    def model(self) -> str:
        return str(self.body.get("model", ""))

    def with_body(self, body: Json) -> Self:
        return replace(self, body=body)


class IncompleteRequestError(Exception):
    """The telemetry does not hold a whole request."""

    def __init__(self, skip: Skip) -> None:
        super().__init__(skip)
        self.skip = skip
