"""Sends OTLP on to another endpoint, from a thread of its own."""

import logging
import random
import threading
import time
from collections import deque
from collections.abc import Mapping
from typing import Literal
from urllib.parse import urlsplit

from google.protobuf.message import Message

from ...metrics import Meter
from ...metrics.operations import EXPORTS
from ...settings.ingest import OtlpProtocol
from .clients import Failure, GrpcClient, HttpClient
from .signals import LOGS, METRICS, TRACES

log = logging.getLogger(__name__)

QUEUE_BYTES = 16 * 2**20
RETRY_FOR_SECONDS = 300.0
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30.0

_SIGNALS = {"traces": TRACES, "results": LOGS, "metrics": METRICS}  # Results are log events.


class OtlpSender:
    """A queue in memory, bounded in bytes. Each batch is counted once in EXPORTS, as ok or dropped."""

    def __init__(
        self,
        endpoint: str,
        headers: Mapping[str, str],
        signal: Literal["traces", "results", "metrics"],
        meter: Meter,
        protocol: OtlpProtocol = "http/protobuf",
    ) -> None:
        client_type = GrpcClient if protocol == "grpc" else HttpClient
        self._client = client_type(endpoint, headers, _SIGNALS[signal])
        self._host = urlsplit(endpoint).hostname  # The rest of an address may hold a key.
        self._signal = signal
        self._meter = meter
        self._queue: deque[bytes] = deque()  # The first is the one being sent.
        self._queued_bytes = 0
        self._changed = threading.Condition()
        self._closed = False
        self._last_problem = ""
        for result in ("ok", "dropped"):
            meter.count(EXPORTS, signal, result, amount=0)
        self._thread = threading.Thread(target=self._run, name=f"otlp-{signal}", daemon=True)
        self._thread.start()

    def send(self, message: Message) -> None:
        """Queue an export request, from any thread. Never blocks: where the queue is full, it is dropped."""
        body = message.SerializeToString()
        with self._changed:
            if self._closed or (self._queue and self._queued_bytes + len(body) > QUEUE_BYTES):
                self._report("the queue is full")
                return
            self._queue.append(body)
            self._queued_bytes += len(body)
            self._changed.notify_all()

    def close(self, seconds: float = 5) -> None:
        """Blocks for at most `seconds` while what is queued gets one last try."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join(seconds)
        with self._changed:
            while self._queue:
                self._queue.pop()
                self._report("the processor is stopping")

    def _run(self) -> None:
        while (body := self._next()) is not None:
            problem = self._deliver(body)
            with self._changed:
                if self._queue:  # Else `close` has counted it.
                    self._queued_bytes -= len(self._queue.popleft())
                    self._report(problem)
        self._client.close()

    def _next(self) -> bytes | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed)
            return self._queue[0] if self._queue else None

    def _deliver(self, body: bytes) -> str:
        """What went wrong, or nothing."""
        deadline, pause = time.monotonic() + RETRY_FOR_SECONDS, FIRST_PAUSE_SECONDS
        while True:
            try:
                response = self._client.export(body)
            except Failure as failure:
                wait = max(failure.retry_after, pause * random.uniform(0.5, 1))
                if not failure.retryable or self._closed or time.monotonic() + wait > deadline:
                    return str(failure)
                with self._changed:
                    self._changed.wait_for(lambda: self._closed, wait)
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
            else:
                return "it rejected part of a batch" if _SIGNALS[self._signal].rejected(response) else ""

    def _report(self, problem: str) -> None:
        self._meter.count(EXPORTS, self._signal, "dropped" if problem else "ok")
        if problem and problem != self._last_problem:
            log.warning("Dropping %s meant for %s: %s.", self._signal, self._host, problem)
        self._last_problem = problem
