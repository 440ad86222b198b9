"""Provider APIs, read into the model's types. Pure: no I/O and no clock. No shape of JSON raises."""

from collections.abc import Collection
from dataclasses import replace
from typing import Protocol

from ..model import Api, Decision, Json, Request, Skip, Usage
from . import chat, messages, responses
from .safety import DELIVERY_FIELDS, Unsafe
from .shapes import count
from .turn import Turn, site

__all__ = [
    "DELIVERY_FIELDS",
    "Turn",
    "cap_fields",
    "check",
    "decision",
    "decisions",
    "history_field",
    "message_decision",
    "output_cap",
    "path",
    "site",
    "temperature",
    "tools",
    "turns",
    "usage",
    "with_system_text",
]


class _Module(Protocol):
    """What the module of one API holds."""

    HISTORY: str
    PATH: str

    @property
    def CAP_FIELDS(self) -> tuple[str, ...]: ...
    def decisions(self, response: Json) -> list[Decision | None]: ...
    def usage(self, response: Json) -> Usage: ...
    def turns(self, body: Json) -> list[Turn]: ...
    def tools(self, body: Json) -> dict[str, Json]: ...
    def with_system_text(self, body: Json, text: str) -> Json: ...
    def check(self, body: Json, allowed_fields: Collection[str]) -> None: ...


_MODULES: dict[Api, _Module] = {Api.CHAT: chat, Api.RESPONSES: responses, Api.MESSAGES: messages}


def decisions(api: Api, response: Json) -> list[Decision | None]:
    """One entry for each choice: None where it is filtered, failed or ended before it said anything."""
    if not isinstance(response, dict) or response.get("error"):
        return []
    return _MODULES[api].decisions(response)


def decision(api: Api, response: Json) -> Decision | None:
    """The first choice, which is the one that an agent acts on."""
    return next(iter(decisions(api, response)), None)


def message_decision(message: Json) -> Decision:
    """An assistant message in OpenAI's or Anthropic's style."""
    found = chat.message_decision(message)
    return replace(found, tool_calls=found.tool_calls or messages.tool_calls(message.get("content")))


def usage(api: Api, response: Json) -> Usage:
    """As reported, cached input included. What is not reported is 0."""
    return _MODULES[api].usage(response)


def turns(request: Request) -> list[Turn]:
    """The system prompt and the history. An earlier reply is one turn, which equals its decision."""
    return _MODULES[request.api].turns(request.body)


def tools(request: Request) -> dict[str, Json]:
    """Each tool's name, with the schema of its parameters."""
    return _MODULES[request.api].tools(request.body)


def temperature(request: Request) -> float | None:
    value = request.body.get("temperature")
    return float(value) if isinstance(value, int | float) and abs(value) < 1e6 else None


def output_cap(request: Request) -> int | None:
    """The most tokens that one choice may have, where the request says."""
    return max(count(request.body.get(field)) for field in cap_fields(request.api)) or None


def check(request: Request, allowed_fields: Collection[str] = ()) -> Skip | None:
    """Why the request must not be replayed, or None where all of it is known to have no side effects."""
    module = _MODULES[request.api]
    try:
        module.check(request.body, allowed_fields)
    except Unsafe as unsafe:
        return unsafe.reason
    except (AttributeError, KeyError, TypeError, RecursionError):
        return Skip.MALFORMED
    return None if request.body[module.HISTORY] or request.body.get("instructions") else Skip.MALFORMED


def with_system_text(request: Request, text: str) -> Request:
    """A copy with `text` at the end of the system prompt."""
    return Request(request.api, _MODULES[request.api].with_system_text(request.body, text))


def history_field(api: Api) -> str:
    return _MODULES[api].HISTORY


def path(api: Api) -> str:
    """Where the API is, under a base URL that ends in its version."""
    return _MODULES[api].PATH


def cap_fields(api: Api) -> tuple[str, ...]:
    """The fields that limit a reply's length."""
    return _MODULES[api].CAP_FIELDS
