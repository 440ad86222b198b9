"""Records one operation as two spans with the same ids: one for the app's pipeline, one for our endpoint."""

import os
import random
import time
from contextvars import Token
from dataclasses import dataclass

from opentelemetry import context, trace

from . import _attributes as names
from ._attributes import Attributes
from ._export import Content, Exporter, Record
from ._scope import Scope


@dataclass(frozen=True, slots=True)
class Destinations:
    """Where spans go: the app's tracer, and our exporter if an endpoint is set."""

    tracer: trace.Tracer
    exporter: Exporter | None = None


# Until `instrument()`, `run()` still tags the app's traces, for those who record calls with another library.
DEFAULT_DESTINATIONS = Destinations(trace.ProxyTracer(names.SCOPE))
destinations = DEFAULT_DESTINATIONS

_NO_PARENT = trace.INVALID_SPAN_CONTEXT
_ids = random.Random()  # Our own, since agents seed the shared one.

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_ids.seed)


def makes_spans(tracer: object) -> bool:
    if isinstance(tracer, trace.ProxyTracer):
        tracer = tracer._tracer
    return not isinstance(tracer, trace.NoOpTracer)


def new_trace() -> trace.Span:
    """A parent that is never sent, for the spans of an app that has no tracing."""
    return trace.NonRecordingSpan(trace.SpanContext(*_new_ids(), is_remote=False))


def _new_ids() -> tuple[int, int]:
    """A new trace id and span id."""
    return _ids.getrandbits(128), _ids.getrandbits(64)


class Span:
    """A started span, which `end` hands to both destinations."""

    __slots__ = ("_exporter", "_in_app", "_is_traced", "_record", "_span_id", "joined_trace_id", "trace_id")

    def __init__(
        self, name: str, kind: trace.SpanKind, attributes: Attributes, scope: Scope, started: int = 0
    ) -> None:
        started, parent_context = started or time.time_ns(), context.get_current()
        parent = trace.get_current_span(parent_context).get_span_context() if parent_context else _NO_PARENT
        if scope.parent is not trace.INVALID_SPAN and not parent.is_valid:
            parent, parent_context = scope.parent.get_span_context(), trace.set_span_in_context(scope.parent)
        self._in_app = destinations.tracer.start_span(
            name, parent_context, kind, attributes, start_time=started
        )
        own, parent_id = self._in_app.get_span_context(), parent.span_id
        trace_id, span_id = own.trace_id, own.span_id
        # With no TracerProvider we get no ids, or the parent's again.
        self._is_traced = span_id not in (0, parent_id)
        if not self._is_traced:
            trace_id, span_id = _new_ids()
        self.joined_trace_id = parent.trace_id  # 0 where this span begins a trace.
        self.trace_id, self._span_id = self.joined_trace_id or trace_id, span_id
        self._exporter = destinations.exporter
        if self._exporter:
            self._record = Record(
                name=name,
                kind=kind,
                trace_id=self.trace_id,
                span_id=span_id,
                parent_id=parent_id,
                started=started,
                attributes=attributes,
            )

    def as_parent(self) -> trace.Span:
        if self._is_traced:
            return self._in_app
        return trace.NonRecordingSpan(trace.SpanContext(self.trace_id, self._span_id, is_remote=False))

    def attach(self) -> Token[context.Context] | None:
        """Makes it the current span, but never with ids of our own: an SDK would send them as a header."""
        return context.attach(trace.set_span_in_context(self._in_app)) if self._is_traced else None

    @staticmethod
    def detach(token: Token[context.Context] | None) -> None:
        if token is not None:
            context.detach(token)

    def end(
        self,
        attributes: Attributes,
        private: Attributes | None = None,
        content: Content | None = None,
        ended: int = 0,
    ) -> None:
        """Ends the span. `private` and `content` go to the endpoint alone or, if none is set, to the app."""
        ended = ended or time.time_ns()
        everything = attributes | private if private else attributes
        if self._exporter:
            record = self._record
            record.attributes, record.content, record.ended = record.attributes | everything, content, ended
            self._exporter.submit(record)
        else:
            attributes = everything | content.as_attributes() if content else everything
        if self._is_traced:
            self._in_app.set_attributes(attributes)
            if names.ERROR_TYPE in attributes:
                # With no text: it may quote a key or a prompt.
                self._in_app.set_status(trace.StatusCode.ERROR)
            self._in_app.end(ended)
