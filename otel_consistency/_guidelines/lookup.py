"""Asks the collector for one run's guidelines, on a thread that the agent waits for only so long."""

import asyncio
import json
import threading
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic
from typing import NamedTuple, Self

from .. import _attributes as names
from .._attributes import Attributes
from .._export.connection import Connection
from .._faults import warn_once
from .._settings import Endpoint

_MAX_IN_FLIGHT = 64
_FAILURES_BEFORE_PAUSE, _PAUSE_SECONDS = 3, 10


class Assignment(NamedTuple):
    """A run's guideline text, and the tags that name its arm of the trial."""

    text: str
    tags: Attributes


# With no response in time, a run is in neither arm. To count it as held back would put slow times there.
UNASSIGNED = Assignment("", {})


class Lookup:
    """A pending assignment. The response or the deadline, whichever comes first, fixes it for the run."""

    def __init__(self, wait: float) -> None:
        self._deadline = monotonic() + wait
        self._assignment: Future[Assignment] = Future()
        self._lock = threading.Lock()

    @classmethod
    def settled(cls, assignment: Assignment) -> Self:
        lookup = cls(0)
        lookup._assignment.set_result(assignment)
        return lookup

    def resolve(self, assignment: Assignment) -> Assignment:
        with self._lock:
            if not self._assignment.done():
                self._assignment.set_result(assignment if monotonic() <= self._deadline else UNASSIGNED)
        return self._assignment.result()

    def wait(self) -> Assignment:
        with suppress(TimeoutError):
            return self._assignment.result(max(0, self._deadline - monotonic()))
        return self.resolve(UNASSIGNED)

    async def wait_async(self) -> Assignment:
        if not self._assignment.done():
            with suppress(RuntimeError):  # Under Trio there is no asyncio loop.
                arrival = asyncio.wrap_future(self._assignment, loop=asyncio.get_running_loop())
                await asyncio.wait([arrival], timeout=max(0, self._deadline - monotonic()))
        return self.resolve(UNASSIGNED)


class GuidelineClient:
    """Fetches assignments, and pauses while the collector is down or slow, so that runs don't all wait."""

    def __init__(self, endpoint: Endpoint) -> None:
        path = endpoint.path.replace("/v1/traces", "/v1/guidelines", 1)
        headers = endpoint.headers | {"content-type": "application/json"}
        self._endpoint = replace(endpoint, path=path, headers=headers, gzip=False)
        self._slots = threading.Semaphore(_MAX_IN_FLIGHT)
        self._failures, self._paused_until = 0, 0.0

    def start(self, lookup: Lookup, query: dict[str, str]) -> None:
        if monotonic() < self._paused_until or not self._slots.acquire(blocking=False):
            lookup.resolve(UNASSIGNED)
            return
        name = "otel-consistency-guidelines"
        try:
            threading.Thread(target=self._fetch, args=(lookup, query), name=name, daemon=True).start()
        except RuntimeError:
            self._slots.release()
            lookup.resolve(UNASSIGNED)

    def _fetch(self, lookup: Lookup, query: dict[str, str]) -> None:
        assignment, cause = UNASSIGNED, "it came too late"
        try:
            with closing(Connection(self._endpoint)) as connection:
                response = connection.post(json.dumps(query).encode())
            if response.status == 200:
                assignment = _read(response.body)
            else:
                cause = f"status {response.status}"
        except Exception as error:
            cause = type(error).__name__
        self._slots.release()
        if lookup.resolve(assignment) is UNASSIGNED:
            warn_once(f"a run went on without guidelines ({cause}). Check that `serve` is at the endpoint.")
            self._failures += 1
            if self._failures >= _FAILURES_BEFORE_PAUSE:
                self._paused_until = monotonic() + _PAUSE_SECONDS
        else:
            self._failures = 0


def _read(body: bytes) -> Assignment:
    response = json.loads(body)
    if not isinstance(text := response["text"], str):
        raise TypeError
    return Assignment(text, names.tags({names.ARM: response["arm"], names.RELATION: response["relation"]}))
