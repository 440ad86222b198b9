"""Streamed replies. A replay asks for one only where the model demands it, or the reply may take long."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from ..model import Json
from .parsing import loads


@dataclass(frozen=True, slots=True, kw_only=True)
class Streaming:
    """How to ask one API for a stream, and how to read it."""

    # Returns the reply that would have come whole, or {} for a stream that broke off. It may raise.
    assemble: Callable[[bytes], Json]
    fields: Json = field(default_factory=lambda: {"stream": True})  # They join the body.
    usage_fields: Json = field(default_factory=dict)  # They ask for usage too, which some servers refuse.
    path: str = ""  # In place of the API's usual one, where the URL asks for the stream.


def server_sent_events(content: bytes) -> list[Json]:
    """The data of each event that holds a JSON object."""
    events = []
    for block in content.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n\n"):
        data = b"\n".join(line[5:] for line in block.split(b"\n") if line.startswith(b"data:"))
        with suppress(ValueError):  # A comment, the closing [DONE], or an event that was cut short.
            events.append(loads(data))
    return [event for event in events if isinstance(event, dict)]
