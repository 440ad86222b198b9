"""A span as the dialects see it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..model import Content, Json, Tags
from .otlp.wire import STATUS_ERROR
from .values import Attributes


@dataclass(frozen=True, slots=True)
class Origin:
    service: str
    version: str
    scope: str
    tags: Tags  # The resource's.


@dataclass(frozen=True, slots=True)
class Event:
    """Content that came beside a span's attributes: in a log record, or in an event of the span."""

    name: str
    time: int
    fields: Json  # Its attributes and its body's fields.
    redacted: bool = False


@dataclass(slots=True, eq=False)
class Span:
    message: Any  # A `wire.Span`.
    attributes: Attributes
    origin: Origin
    parent: "Span | None" = None  # Where it is in the same batch.
    logged: Sequence[Event] = ()

    @property
    def failed(self) -> bool:
        return self.message.status.code == STATUS_ERROR or "error.type" in self.attributes.raw

    def ancestors(self, limit: int) -> Iterator["Span"]:
        span = self.parent
        for _ in range(limit):
            if span is None:
                return
            yield span
            span = span.parent


def _requested_model(span: Span) -> str:
    return span.attributes.label("gen_ai.request.model", "gen_ai.response.model")


def _response_id(span: Span) -> str:
    return span.attributes.label("gen_ai.response.id")


@dataclass(frozen=True, slots=True)
class Dialect:
    """One way of writing down a model call. All but `read` run for every span, and must be quick."""

    is_call: Callable[[Span], bool]
    read: Callable[[Span], Content]  # Raises Hole.
    model: Callable[[Span], str] = _requested_model
    response_id: Callable[[Span], str] = _response_id
    awaits_events: Callable[[Span], bool] = lambda span: False
