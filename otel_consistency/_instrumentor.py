"""Turns recording on and off."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Self

from opentelemetry import trace
from opentelemetry.instrumentation.instrumentor import BaseInstrumentor

from . import _attributes as names
from . import _spans
from ._content import Capture
from ._export import Exporter
from ._guidelines import cache, injection
from ._hooks import Patches, clients, frameworks, streams, threads
from ._settings import read_settings


class ConsistencyInstrumentor(BaseInstrumentor):
    """Records each call of the `openai` and `anthropic` SDKs as a step, whenever they are imported.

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
        exporter = _spans.destinations.exporter
        return exporter is None or exporter.flush(timeout)

    def _instrument(self, **kwargs: Any) -> None:
        provider, redact = kwargs.get("tracer_provider"), kwargs.get("redact")
        if redact is not None and not callable(redact):
            raise TypeError("redact must be a function from text to text")
        settings = read_settings(redact)
        exporter = Exporter(settings.endpoint, provider, streams.end_all) if settings.endpoint else None
        _spans.destinations = _spans.Destinations(
            trace.get_tracer(names.SCOPE, tracer_provider=provider), exporter
        )
        self._patches = Patches()
        clients.install(self._patches, Capture(settings))
        cache.installed = cache.GuidelineCache(settings, provider)
        if kwargs.get("inject_guidelines", settings.inject_guidelines):
            injection.install(self._patches, cache.installed)
        frameworks.install(self._patches)
        threads.install(self._patches)

    def _uninstrument(self, **kwargs: Any) -> None:
        self._patches.undo()
        cache.installed = None
        exporter, _spans.destinations = _spans.destinations.exporter, _spans.DEFAULT_DESTINATIONS
        if exporter:
            exporter.close()
