"""A queue bounded in bytes, and the thread that empties it. The agent's threads only ever append."""

import atexit
import http.client
import os
import random
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource

from .. import _attributes as names
from .._attributes import Attributes
from .._faults import log, suppress_and_log
from .._settings import Endpoint
from .connection import Connection, Response
from .drops import DropCounter
from .protobuf import encode_request, rejected_spans
from .record import Record

CONTENT_SHARE = (
    0.75  # Of the queue. The rest is kept for tags and outcomes, which say the most for their size.
)
BATCH_BYTES = 2 * 2**20  # Under gRPC's usual 4 MiB, should a Collector pass it on.
BATCH_SECONDS = 0.5
CLOSE_SECONDS, MAX_CLOSE_SECONDS = 3.0, 30.0  # With no batch taken, and in all.

_RETRYABLE = {408, 429, 502, 503, 504}
_FIRST_RETRY_SECONDS, _MAX_RETRY_SECONDS, _MAX_RETRY_AFTER = 0.25, 5.0, 60.0

_jitter = random.SystemRandom()  # The shared generator is the agent's, and may be seeded.
_exporters: "weakref.WeakSet[Exporter]" = weakref.WeakSet()


class Exporter:
    """Sends finished spans to the endpoint in batches, and retries while it is down."""

    def __init__(
        self, endpoint: Endpoint, provider: object, max_bytes: int, before_close: Callable[[], None]
    ) -> None:
        self._max_bytes = max_bytes
        self._endpoint, self._provider, self._before_close = endpoint, provider, before_close
        # Made now: its detectors can't run once Python is exiting.
        self._default_resource = Resource.create()
        self._is_closing = False
        self._reset()
        _exporters.add(self)
        atexit.register(self.close)

    def _reset(self) -> None:
        """Starts with an empty queue. So does a forked child, which must not resend its parent's spans."""
        # The garbage collector can end a span at any point, even inside `submit`. RLock and
        # SimpleQueue bear that; Lock, Event and Condition would deadlock.
        self._lock = threading.RLock()
        self._wake: SimpleQueue[None] = SimpleQueue()
        self._queue: deque[Record] = deque()
        self._bytes = 0  # Queued or being sent.
        self._submitted = self._finished = 0
        self._thread: threading.Thread | None = None
        self._drops = DropCounter()
        self._is_failing = False

    def submit(self, record: Record) -> None:
        size = record.size
        loses_content = record.content and self._bytes + size > self._max_bytes * CONTENT_SHARE
        if loses_content:
            record.omit_content("queue_full")
            size = record.size
        if self._is_closing or self._bytes + size > self._max_bytes:
            self._drops.add("span", "shutdown" if self._is_closing else "queue_full")
            return
        if loses_content:
            self._drops.add("content", "queue_full")
        with self._lock:
            before = self._bytes
            self._bytes += size
            self._submitted += 1
            self._queue.append(record)
            if self._thread is None:
                self._start()
        if before < BATCH_BYTES <= before + size and not self._is_failing:
            self._wake.put(None)

    def flush(self, timeout: float) -> bool:
        target, deadline = self._submitted, time.monotonic() + timeout
        self._wake.put(None)
        while self._finished < target and time.monotonic() < deadline:
            time.sleep(0.005)
        return self._finished >= target

    def close(self) -> None:
        """Sends what is queued for as long as the endpoint keeps taking it, within a limit."""
        if self._is_closing:
            return
        self._before_close()
        self._is_closing = True
        atexit.unregister(self.close)
        self._wake.put(None)
        deadline, finished = time.monotonic() + MAX_CLOSE_SECONDS, -1
        while self._thread and finished < self._finished and time.monotonic() < deadline:
            finished = self._finished
            self._thread.join(CLOSE_SECONDS)
        with self._lock:
            self._queue.clear()
            unsent = self._submitted - self._finished
        if unsent:
            self._drops.add("span", "shutdown", unsent)
        self._drops.report()

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._work, name="otel-consistency-exporter", daemon=True)
        try:
            self._thread.start()
        except RuntimeError:  # No thread to be had just now; the next span tries again.
            self._thread = None
        if (processes := sys.modules.get("multiprocessing")) and processes.parent_process():
            processes.util.Finalize(None, self.close, exitpriority=0)  # Its children skip `atexit`.

    def _work(self) -> None:
        connection = Connection(self._endpoint)
        try:
            while not self._is_closing or self._queue:
                if not self._is_closing:
                    self._pause(BATCH_SECONDS)
                self._send_queued(connection)
                self._drops.report_when_due()
        except _GaveUp:
            pass
        finally:
            connection.close()

    def _send_queued(self, connection: Connection) -> None:
        target = self._submitted
        while self._finished < target and (batch := self._take_batch()):
            size = sum(record.size for record in batch)
            with suppress_and_log("send spans"):
                self._deliver(connection, batch)
            with self._lock:
                self._bytes -= size
                self._finished += len(batch)

    def _take_batch(self) -> list[Record]:
        batch: list[Record] = []
        size = 0
        with self._lock:
            while self._queue and ((size := size + self._queue[0].size) <= BATCH_BYTES or not batch):
                batch.append(self._queue.popleft())
        return batch

    def _deliver(self, connection: Connection, batch: list[Record]) -> None:
        response = self._post_with_retries(connection, encode_request(self._resource(), batch))
        if 200 <= response.status < 300:
            if rejected := rejected_spans(response.body):
                self._drops.add("span", "rejected", min(rejected, len(batch)))
        elif response.status == 413 and len(batch) > 1:
            self._deliver(connection, batch[: len(batch) // 2])
            self._deliver(connection, batch[len(batch) // 2 :])
        elif response.status == 413 and batch[0].content:
            batch[0].omit_content("too_large")
            self._drops.add("content", "too_large")
            self._deliver(connection, batch)
        else:
            reason = {401: "unauthorized", 403: "unauthorized", 413: "too_large"}.get(
                response.status, "refused"
            )
            self._drops.add("span", reason, len(batch))

    def _post_with_retries(self, connection: Connection, body: bytes) -> Response:
        delay = _FIRST_RETRY_SECONDS
        while True:
            is_last_try, asked = self._is_closing, 0.0
            try:
                response = connection.post(body)
                if response.status not in _RETRYABLE:
                    self._is_failing = False
                    return response
                cause, asked = f"HTTP {response.status}", min(response.retry_after, _MAX_RETRY_AFTER)
            except (OSError, http.client.HTTPException) as error:
                cause = type(error).__name__
            if not self._is_failing:
                self._is_failing = True
                place = f"{self._endpoint.host}:{self._endpoint.port}"
                log.warning(
                    "otel-consistency: %s is not taking spans (%s). They wait in memory.", place, cause
                )
            if is_last_try:
                raise _GaveUp
            self._pause(max(asked, delay * _jitter.uniform(0.8, 1.2)))
            self._drops.report_when_due()
            delay = min(delay * 2, _MAX_RETRY_SECONDS)

    def _pause(self, seconds: float) -> None:
        with suppress(Empty):
            self._wake.get(timeout=seconds)

    def _resource(self) -> Attributes:
        """The service's attributes. Read late, since an app may set its provider after `instrument()`."""
        provider = self._provider or trace.get_tracer_provider()
        if not isinstance(resource := getattr(provider, "resource", None), Resource):
            resource = self._default_resource
        # Not all of it: a process's command line may hold a key.
        wanted = ("service.", "deployment.", "telemetry.")
        return names.tags({k: v for k, v in resource.attributes.items() if k.startswith(wanted)})


class _GaveUp(BaseException):
    """Ends the thread, when the last try at closing has failed."""


def _reset_after_fork() -> None:
    for exporter in _exporters:
        exporter._reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_after_fork)
