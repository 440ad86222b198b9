"""Turns recording on and off."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Self

from opentelemetry import trace
from opentelemetry.instrumentation.instrumentor import BaseInstrumentor

from . import _attributes as names
from . import _spans
from ._content import Capture
from ._export import Exporter
from ._faults import log_to_file
from ._guidelines import cache
from ._guidelines.injection import Injector
from ._hooks import Patches, clients, frameworks, gaps, injecting, streams, threads, wire
from ._hooks.wire import retries
from ._settings import DOCTOR_LOG, read_settings


class ConsistencyInstrumentor(BaseInstrumentor):
    """Records each model call as a step, whether its library is imported before or after.

    `instrument()` takes `tracer_provider`, by default the global one, and `redact`, a function from text
    to text that every piece of a captured request and response passes through. With
    `inject_guidelines=True`, each run's task is sent to the endpoint, and its system prompt gets the
    approved guidelines.
    """

    _patches: Patches

    if TYPE_CHECKING:  # The base's has no types, which strict checking of an agent would report.

        def __new__(cls) -> Self: ...

    def instrumentation_dependencies(self) -> Collection[str]:
        return ()

    def flush(self, timeout: float = 5.0) -> bool:
        """Waits until the endpoint has what was recorded, for hosts that freeze or kill an idle process."""
        retries.end_all()
        exporter = _spans.destinations.exporter
        return exporter is None or exporter.flush(timeout)

    def _instrument(self, **kwargs: Any) -> None:
        provider, redact = kwargs.get("tracer_provider"), kwargs.get("redact")
        if redact is not None and not callable(redact):
            raise TypeError("redact must be a function from text to text")
        log_to_file(os.environ.get(DOCTOR_LOG, ""))
        settings = read_settings(redact)
        endpoint = settings.endpoint
        exporter = Exporter(endpoint, provider, settings.queue_bytes, _end_open_calls) if endpoint else None
        _spans.destinations = _spans.Destinations(
            trace.get_tracer(names.SCOPE, tracer_provider=provider), exporter
        )
        self._patches = Patches()
        capture = Capture(settings)
        clients.install(self._patches, capture)
        if settings.http_hooks:
            wire.install(self._patches, capture)
        cache.installed = cache.GuidelineCache(settings, provider)
        if kwargs.get("inject_guidelines", settings.inject_guidelines):
            injecting.install(self._patches, Injector(cache.installed), settings.http_hooks)
        frameworks.install(self._patches)
        threads.install(self._patches)
        gaps.install(self._patches, settings.http_hooks)

    def _uninstrument(self, **kwargs: Any) -> None:
        self._patches.undo()
        retries.end_all()
        cache.installed = None
        exporter, _spans.destinations = _spans.destinations.exporter, _spans.DEFAULT_DESTINATIONS
        if exporter:
            exporter.close()


def _end_open_calls() -> None:
    streams.end_all()
    retries.end_all()
