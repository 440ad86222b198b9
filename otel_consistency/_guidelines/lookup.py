"""Asks the collector for one run's guidelines, on a thread that the agent waits for only so long."""

import asyncio
import json
import threading
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

from .. import _attributes as names
from .._attributes import Attributes
from .._export.connection import Connection
from .._faults import warn_once
from .._settings import Endpoint

_MOST_IN_FLIGHT = 64
_FAILURES_BEFORE_REST, _REST_SECONDS = 3, 10


class Advice(NamedTuple):
    text: str
    tags: Attributes


# With no answer in time, a run is in neither arm. To count it as held back would put slow times there.
NO_ADVICE = Advice("", {})


class Lookup:
    """Whoever asks first, once the answer or the deadline has come, fixes the advice for the whole run."""

    def __init__(self, wait: float) -> None:
        self._deadline = monotonic() + wait
        self._advice: Future[Advice] = Future()
        self._lock = threading.Lock()

    def settle(self, advice: Advice) -> Advice:
        with self._lock:
            if not self._advice.done():
                self._advice.set_result(advice if monotonic() <= self._deadline else NO_ADVICE)
        return self._advice.result()

    def wait(self) -> Advice:
        with suppress(TimeoutError):
            return self._advice.result(max(0, self._deadline - monotonic()))
        return self.settle(NO_ADVICE)

    async def wait_async(self) -> Advice:
        if not self._advice.done():
            with suppress(RuntimeError):  # Under Trio there is no asyncio loop.
                arrival = asyncio.wrap_future(self._advice, loop=asyncio.get_running_loop())
                await asyncio.wait([arrival], timeout=max(0, self._deadline - monotonic()))
        return self.settle(NO_ADVICE)


class Asker:
    def __init__(self, endpoint: Endpoint) -> None:
        path = endpoint.path.replace("/v1/traces", "/v1/guidelines", 1)
        headers = endpoint.headers | {"content-type": "application/json"}
        self._endpoint = replace(endpoint, path=path, headers=headers, gzip=False)
        self._room = threading.Semaphore(_MOST_IN_FLIGHT)
        self._failures, self._rest_until = 0, 0.0

    def start(self, lookup: Lookup, question: dict[str, str]) -> None:
        """A collector that is down or slow is left alone for a while, so that runs don't all wait for it."""
        if monotonic() < self._rest_until or not self._room.acquire(blocking=False):
            lookup.settle(NO_ADVICE)
            return
        name = "otel-consistency-guidelines"
        try:
            threading.Thread(target=self._ask, args=(lookup, question), name=name, daemon=True).start()
        except RuntimeError:
            self._room.release()
            lookup.settle(NO_ADVICE)

    def _ask(self, lookup: Lookup, question: dict[str, str]) -> None:
        advice, cause = NO_ADVICE, "it came too late"
        try:
            with closing(Connection(self._endpoint)) as connection:
                answer = connection.post(json.dumps(question).encode())
            if answer.status == 200:
                advice = _read(answer.body)
            else:
                cause = f"status {answer.status}"
        except Exception as error:
            cause = type(error).__name__
        self._room.release()
        if lookup.settle(advice) is NO_ADVICE:
            warn_once(f"a run went on without guidelines ({cause}). Check that `serve` is at the endpoint.")
            self._failures += 1
            if self._failures >= _FAILURES_BEFORE_REST:
                self._rest_until = monotonic() + _REST_SECONDS
        else:
            self._failures = 0


def _read(body: bytes) -> Advice:
    answer = json.loads(body)
    if not isinstance(text := answer["text"], str):
        raise TypeError
    return Advice(text, names.tags({names.ARM: answer["arm"], names.RELATION: answer["relation"]}))
