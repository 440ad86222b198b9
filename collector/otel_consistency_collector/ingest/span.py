"""A span as the dialects see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..model import Content, Json, Tags
from .otlp.wire import STATUS_ERROR
from .splicing import Splicer
from .values import Attributes


@dataclass(frozen=True, slots=True)
class Origin:
    service: str
    version: str
    scope: str
    tags: Tags  # The resource's.
    splicer: Splicer = field(default_factory=Splicer, compare=False)  # The batch's.


@dataclass(frozen=True, slots=True)
class Event:
    """Content that came beside a span's attributes: in a log record, or in an event of the span."""

    name: str
    fields: Json  # Its attributes and its body's fields.
    redacted: bool = False


class Span:
    __slots__ = (
        "attributes",
        "failed",
        "id",
        "logged",
        "message",
        "origin",
        "parent",
        "parent_id",
        "trace_id",
    )

    def __init__(self, message: Any, origin: Origin, logged: Sequence[Event] = ()) -> None:
        self.message = message  # A `wire.Span`. Its fields are slow to get, so the busy ones are copied.
        self.trace_id: bytes = message.trace_id
        self.id: bytes = message.span_id
        parent_id = message.parent_span_id
        self.parent_id: bytes = parent_id if len(parent_id) == 8 and any(parent_id) else b""
        self.attributes = Attributes(message.attributes)
        self.failed: bool = message.status.code == STATUS_ERROR or "error.type" in self.attributes.raw
        self.origin = origin
        self.parent: Span | None = None  # Where it is in the same batch.
        self.logged = logged

    @property
    def lost_attributes(self) -> bool:
        return bool(self.message.dropped_attributes_count)

    @property
    def error_text(self) -> str:
        return (
            f"{self.attributes.label('error.type')!r} {self.message.status.message.decode(errors='replace')}"
        )

    def inherited(self, key: str, generations: int) -> Any:
        """An attribute of the span, or of a near ancestor that came in the same batch."""
        if key in self.attributes or not generations or self.parent is None:
            return self.attributes.get(key)
        return self.parent.inherited(key, generations - 1)


def _requested_model(span: Span) -> str:
    return span.attributes.label("gen_ai.request.model", "gen_ai.response.model")


def _response_id(span: Span) -> str:
    return span.attributes.label("gen_ai.response.id")


@dataclass(frozen=True, slots=True)
class Dialect:
    """One way of writing down a model call. All but `read` run for every span, and must be quick."""

    is_call: Callable[[Span], bool]
    read: Callable[[Span], Content]  # Raises IncompleteRequestError.
    model: Callable[[Span], str] = _requested_model
    response_id: Callable[[Span], str] = _response_id
    awaits_events: Callable[[Span], bool] = lambda span: False
