"""A finished span, as it waits to be sent."""

from dataclasses import dataclass
from typing import NamedTuple

from opentelemetry.trace import SpanKind

from .. import _attributes as names
from .._attributes import Attributes

_BYTES_WITHOUT_CONTENT = 2048  # About what a record and its attributes take in memory.


class Content(NamedTuple):
    """The bodies of a captured call."""

    request: bytes
    response: bytes

    def parts(self) -> list[tuple[str, str, bytes]]:
        """For each body: the name of its attribute, the name of its length's, and its bytes."""
        parts = [(names.REQUEST, names.REQUEST_LENGTH, self.request)]
        return [*parts, (names.RESPONSE, names.RESPONSE_LENGTH, self.response)] if self.response else parts

    def as_attributes(self) -> Attributes:
        attributes: Attributes = {}
        for name, length_name, body in self.parts():
            attributes[name] = text = body.decode(errors="replace")
            attributes[length_name] = len(text)
        return attributes


@dataclass(slots=True, kw_only=True)
class Record:
    name: str
    kind: SpanKind
    trace_id: int
    span_id: int
    parent_id: int
    started: int
    attributes: Attributes
    ended: int = 0
    content: Content | None = None

    @property
    def size(self) -> int:
        content = self.content
        return _BYTES_WITHOUT_CONTENT + (len(content.request) + len(content.response) if content else 0)

    def omit_content(self, reason: str) -> None:
        self.content = None
        self.attributes[names.OMITTED] = reason
