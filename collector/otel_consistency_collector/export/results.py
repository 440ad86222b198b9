"""Results back out over OTLP: an event for each score, and the metrics on an interval."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal, Self

from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord

from ..ingest.otlp.sender import OtlpSender
from ..metrics import Meter
from ..model import Comparison, Unavailable
from ..settings import Settings
from ..store.tables.scores import Score
from ..store.tables.steps import Step
from . import otlp_events
from .otlp_metrics import MetricStream
from .snapshot import Snapshot

_log = logging.getLogger(__name__)

EVENTS_PER_BATCH = 512
_BATCH_SECONDS = 1.0
_LAST_SNAPSHOT_SECONDS = 1.0
_CLOSING_SECONDS = 3.0

Snapshots = Callable[[], Awaitable[Snapshot]]


class Results:
    """Sends scores and metrics to `results_endpoint`, if it is set, without blocking the event loop."""

    def __init__(self, settings: Settings, meter: Meter) -> None:
        self._events: _Events | None = None
        self._metrics: _Metrics | None = None
        if not (endpoint := settings.results_endpoint):
            return
        headers = {name: value.get_secret_value() for name, value in settings.results_headers.items()}

        def sender(signal: Literal["results", "metrics"]) -> OtlpSender:
            return OtlpSender(endpoint, headers, signal, meter, settings.results_protocol)

        if settings.results_events:
            self._events = _Events(sender("results"))
        if settings.results_metrics_interval:
            instance = settings.replica
            self._metrics = _Metrics(sender("metrics"), instance, settings.results_metrics_interval)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(part.close() for part in (self._events, self._metrics) if part))

    def scored(self, step: Step, score: Score, comparison: Comparison) -> None:
        if self._events:
            self._events.add(step.service, otlp_events.event(step, score, comparison))

    async def run(self, snapshot: Snapshots) -> None:
        """Sends the metrics until cancelled."""
        if self._metrics:
            await self._metrics.run(snapshot)


class _Events:
    def __init__(self, sender: OtlpSender) -> None:
        self._sender = sender
        self._waiting: dict[str, list[LogRecord]] = defaultdict(list)
        self._timer: asyncio.TimerHandle | None = None

    def add(self, service: str, event: LogRecord) -> None:
        self._waiting[service].append(event)
        self._timer = self._timer or asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._flush)
        if sum(map(len, self._waiting.values())) >= EVENTS_PER_BATCH:
            self._flush()

    def _flush(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
            self._sender.send(otlp_events.request(self._waiting))
            self._waiting.clear()

    async def close(self) -> None:
        self._flush()
        await asyncio.to_thread(self._sender.close, _CLOSING_SECONDS)


class _Metrics:
    def __init__(self, sender: OtlpSender, instance: str, interval: float) -> None:
        self._sender = sender
        self._stream = MetricStream(instance)
        self._interval = interval
        self._snapshot: Snapshots | None = None

    async def run(self, snapshot: Snapshots) -> None:
        self._snapshot = snapshot
        while True:
            await self._export(snapshot)
            await asyncio.sleep(self._interval)

    async def _export(self, snapshot: Snapshots) -> None:
        """Send one snapshot. A round that is missed loses nothing, since the next is cumulative."""
        try:
            await asyncio.to_thread(self._send, await snapshot(), time.time_ns())
        except Unavailable:
            pass  # The other users of the store say so.
        except Exception:
            _log.exception("The metrics could not be exported.")

    def _send(self, snapshot: Snapshot, now: int) -> None:
        for request in self._stream.requests(snapshot, now):
            self._sender.send(request)

    async def close(self) -> None:
        if self._snapshot:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._export(self._snapshot), _LAST_SNAPSHOT_SECONDS)
        await asyncio.to_thread(self._sender.close, _CLOSING_SECONDS)
