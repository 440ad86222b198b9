"""What the module for each HTTP library provides."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from types import ModuleType
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

from ..._apis.routes import Route
from ..patches import Patches
from ..streams import End

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class Request(NamedTuple):
    """A POST to a route that some model API has."""

    route: Route
    host: str
    port: int
    headers: Mapping[str, Any]  # By lower-case name.
    content: bytes | None  # None where it comes from a file or a generator, which reading would use up.


class Transport(Protocol):
    def senders(self, module: ModuleType) -> Sequence[tuple[type, str, bool]]:
        """The methods that send a request: each one's class, its name, and whether it is awaited."""

    def install(self, patches: Patches, module: ModuleType) -> None:
        """Adds the hooks that `follow` needs."""

    def request(self, /, *args: Any, **kwargs: Any) -> Request | None:
        """Reads a sender's arguments. All of a process's HTTP traffic comes by, so it must be quick."""

    def with_content(self, content: bytes, /, *args: Any, **kwargs: Any) -> Arguments:
        """A sender's arguments with another body. The agent's objects stay as they are."""

    def status(self, response: Any) -> int: ...

    def follow(self, response: Any, end: End) -> None:
        """Calls `end` once: when the body is read, breaks, is closed or is forgotten."""

    def discard(self, response: Any, is_async: bool) -> Any:
        """Closes a response that the agent won't get. The result may have to be awaited."""


def address_of(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def content_of(body: object) -> bytes | None:
    if isinstance(body, str):
        return body.encode(errors="replace")
    if isinstance(body, BytesIO):
        return body.getvalue()[body.tell() :]
    return bytes(body) if isinstance(body, bytes | bytearray | memoryview) else None


def pairs(headers: Any) -> list[tuple[Any, Any]]:
    """Headers, as a mapping or as pairs. Any other iterable is left alone, since reading might use it up."""
    if hasattr(headers, "items"):
        return list(headers.items())
    return list(headers) if isinstance(headers, list | tuple) else []


def lowered(headers: Any) -> dict[str, Any]:
    return {str(name).lower(): value for name, value in pairs(headers)}


def without_length(headers: Any) -> list[tuple[Any, Any]]:
    return [(name, value) for name, value in pairs(headers) if str(name).lower() != "content-length"]
