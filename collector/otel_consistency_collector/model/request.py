"""What an agent asked a model."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

Json = dict[str, Any]


class Api(StrEnum):
    CHAT = "openai.chat"
    RESPONSES = "openai.responses"
    MESSAGES = "anthropic.messages"


class Fidelity(StrEnum):
    EXACT = "exact"  # As sent.
    REBUILT = "rebuilt"  # From another library's attributes.
    REDACTED = "redacted"  # Text was removed.


class Mode(StrEnum):
    FAITHFUL = "faithful"  # As recorded: measures what production does.
    STRESS = "stress"  # Warmer and unseeded: exposes near-ties that are quiet today.


@dataclass(frozen=True, slots=True)
class Request:
    """A request body in its own API's shape. Nobody changes `body`: copy it."""

    api: Api
    body: Json

    @property
    def model(self) -> str:
        return str(self.body.get("model", ""))
