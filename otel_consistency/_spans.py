"""One operation as twin spans with the same ids: one in the app's own pipeline, one for our endpoint."""

import os
import time
from dataclasses import dataclass

from opentelemetry import context, trace

from . import _attributes as names
from ._attributes import Attributes
from ._export import Content, Exporter, Record
from ._scope import Scope


@dataclass(frozen=True, slots=True)
class Outlets:
    tracer: trace.Tracer
    exporter: Exporter | None = None


# Until `instrument()`, `run()` still tags the app's traces, for those who record calls with another library.
DEFAULT_OUTLETS = Outlets(trace.ProxyTracer(names.SCOPE))
outlets = DEFAULT_OUTLETS


class Span:
    __slots__ = ("_exporter", "_is_traced", "_record", "in_app")

    def __init__(self, name: str, kind: trace.SpanKind, attributes: Attributes, scope: Scope) -> None:
        started, parent_context = time.time_ns(), None
        parent = trace.get_current_span().get_span_context()
        if not parent.is_valid and scope.parent is not trace.INVALID_SPAN:
            parent, parent_context = scope.parent.get_span_context(), trace.set_span_in_context(scope.parent)
        self._exporter = outlets.exporter
        self.in_app = outlets.tracer.start_span(name, parent_context, kind, attributes, start_time=started)
        own = self.in_app.get_span_context()
        # With no TracerProvider we get no ids, or the parent's again. `random` won't do: agents seed it.
        self._is_traced = own.is_valid and own.span_id != parent.span_id
        trace_id = own.trace_id or parent.trace_id or int.from_bytes(os.urandom(16))
        span_id = own.span_id if self._is_traced else int.from_bytes(os.urandom(8))
        self._record = Record(name, kind, trace_id, span_id, parent.span_id, started, attributes)

    @property
    def trace_id(self) -> int:
        return self._record.trace_id

    @property
    def is_root(self) -> bool:
        return not self._record.parent_id

    def as_parent(self) -> trace.Span:
        if self._is_traced:
            return self.in_app
        return trace.NonRecordingSpan(trace.SpanContext(self.trace_id, self._record.span_id, is_remote=False))

    def attach(self) -> object:
        """Makes it the current span, but never with ids of our own: an SDK would send them as a header."""
        return context.attach(trace.set_span_in_context(self.in_app)) if self._is_traced else None

    @staticmethod
    def detach(token: object) -> None:
        if token is not None:
            context.detach(token)  # type: ignore[arg-type]

    def end(
        self, attributes: Attributes, private: Attributes | None = None, content: Content | None = None
    ) -> None:
        """With an endpoint, what is private and the content go there alone. Without, they go to the app."""
        record = self._record
        record.ended = time.time_ns()
        if self._exporter:
            record.attributes = {**record.attributes, **attributes, **(private or {})}
            record.content = content
            self._exporter.submit(record)
        if self._is_traced and self.in_app.is_recording():
            if not self._exporter:
                attributes = {**attributes, **(private or {}), **(content.as_attributes() if content else {})}
            self.in_app.set_attributes(attributes)
            if names.ERROR_TYPE in attributes:
                self.in_app.set_status(
                    trace.StatusCode.ERROR
                )  # With no text: it may quote a key or a prompt.
            self.in_app.end(record.ended)
