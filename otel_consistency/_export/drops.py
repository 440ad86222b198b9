"""Counts what the exporter dropped, and reports it without flooding the log."""

import threading
import time
from collections import Counter
from functools import cache

from opentelemetry import metrics

from .. import _attributes as names
from .._faults import log

_SECONDS_BETWEEN_REPORTS = 60

_FIXES = {
    "queue_full": "the endpoint is down or too slow; for a burst, raise OTEL_CONSISTENCY_QUEUE_BYTES",
    "too_large": "the endpoint refused their size (HTTP 413); raise its limit",
    "unauthorized": "the endpoint refused our credentials; check OTEL_CONSISTENCY_INGEST_TOKEN",
    "refused": "the endpoint refused them; check that OTEL_CONSISTENCY_ENDPOINT is an OTLP/HTTP address",
    "rejected": "the endpoint took their batch but not them; its log says why",
    "shutdown": "the endpoint had not taken them when recording stopped",
}


@cache
def _counter() -> metrics.Counter:
    return metrics.get_meter(names.SCOPE).create_counter(
        "agent_consistency.exporter.dropped", "{span}", "Spans, or their content, that were not delivered."
    )


class DropCounter:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._unreported: Counter[tuple[str, str]] = Counter()
        self._next_report = 0.0

    def add(self, part: str, reason: str, count: int = 1) -> None:
        """Counts a drop. `part` is "span", or "content" where the span went on without it."""
        with self._lock:
            self._unreported[part, reason] += count
        self.report_when_due()

    def report_when_due(self) -> None:
        if self._unreported and time.monotonic() >= self._next_report:
            self.report()

    def report(self) -> None:
        with self._lock:
            self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            drops, self._unreported = self._unreported, Counter()
        for (part, reason), count in drops.items():
            _counter().add(count, {"part": part, "reason": reason})
            what = "the content of " if part == "content" else ""
            log.warning("otel-consistency: dropped %s%d span(s): %s.", what, count, _FIXES[reason])
