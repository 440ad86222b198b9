"""Approved guidelines for the current run.

Here a task's text leaves the agent whatever the capture rate. That happens only where the user turns
injection on, or calls `guidelines()`.
"""

import math
import uuid
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from time import monotonic

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource

from .. import _attributes as names
from .. import _scope
from .._apis import Api, Json
from .._apis.api import user_texts
from .._attributes import Attributes
from .._faults import suppress_and_log, warn_once
from .._settings import ENDPOINT, Settings, read_settings
from .._spans import Span
from .lookup import UNASSIGNED, Assignment, GuidelineClient, Lookup

_MAX_TASK_LENGTH = 2000
_MAX_RUNS = 10_000
_UNNAMED_RUN_SECONDS = 600

_guiding = suppress_and_log("get guidelines")


@dataclass(frozen=True, slots=True, kw_only=True)
class RunLookup:
    """A run's entry in the cache."""

    lookup: Lookup
    is_manual: bool  # The agent asked for the text, and places it itself.
    until: float = math.inf


class GuidelineCache:
    """Remembers each run's lookup, so that all of its steps get the same text."""

    def __init__(self, settings: Settings, tracer_provider: object = None) -> None:
        self._settings, self._provider = settings, tracer_provider
        self._client = settings.guidelines_endpoint and GuidelineClient(settings.guidelines_endpoint)
        self._runs: OrderedDict[tuple[str, object], RunLookup] = OrderedDict()
        self._salt = uuid.uuid4().hex

    def for_request(self, api: Api, body: Json, tags: Attributes) -> RunLookup | None:
        run = run_of(tags) or api.conversation(body)
        if run and (known := self._known(run, tags)):
            return known
        texts = user_texts(api, body)
        if run:  # The last, since worked examples and earlier tasks come before it.
            return self._begin(run, tags, texts[-1] if texts else "", is_manual=False)
        if not texts:
            return None
        # All that the steps of an unnamed run are sure to share is their opening.
        run = f"{self._salt}{hash(texts[0])}"
        return self._known(run, tags) or self._begin(
            run, tags, texts[0], is_manual=False, lifetime=_UNNAMED_RUN_SECONDS
        )

    def for_task(self, task: str, tags: Attributes) -> RunLookup:
        span = trace.get_current_span().get_span_context()
        run = run_of(tags) or (f"{span.trace_id:032x}" if span.is_valid else uuid.uuid4().hex)
        return self._known(run, tags) or self._begin(run, tags, task, is_manual=True)

    def _known(self, run: str, tags: Attributes) -> RunLookup | None:
        key = run, tags.get(names.AGENT)
        with suppress(KeyError):  # Single operations on the dict need no lock, which a fork could inherit.
            self._runs.move_to_end(key)
            if monotonic() < (known := self._runs[key]).until:
                return known
            del self._runs[key]
        return None

    def _begin(
        self, run: str, tags: Attributes, task: str, *, is_manual: bool, lifetime: float = math.inf
    ) -> RunLookup:
        new = RunLookup(
            lookup=Lookup(self._settings.guidelines_wait), is_manual=is_manual, until=monotonic() + lifetime
        )
        if (first := self._runs.setdefault((run, tags.get(names.AGENT)), new)) is not new:
            return first
        if len(self._runs) > _MAX_RUNS:
            self._runs.popitem(last=False)
        if self._client:
            with _guiding:
                self._client.start(new.lookup, self._query(run, tags, task))
                return new
        else:
            warn_once(f"guidelines need {ENDPOINT} to be the address of `serve`. Runs go on without them.")
        new.lookup.resolve(UNASSIGNED)
        return new

    def _query(self, run: str, tags: Attributes, task: str) -> dict[str, str]:
        redact = self._settings.redact
        resource = getattr(self._provider or trace.get_tracer_provider(), "resource", None) or _resource()
        return {
            "service": str(resource.attributes.get("service.name", "")),
            "agent": str(tags.get(names.AGENT, "")),
            "run_id": run,
            "task_id": str(tags.get(names.TASK_ID, "")),
            "task": (redact(task) if redact else task)[:_MAX_TASK_LENGTH],
        }


installed: GuidelineCache | None = None  # The instrumentor's.


@cache
def _uninstrumented_cache() -> GuidelineCache:
    return GuidelineCache(read_settings(None))


@cache
def _resource() -> Resource:
    return Resource.create()


def run_of(tags: Attributes) -> str:
    return str(tags.get(names.RUN_ID) or tags.get(names.CONVERSATION_ID) or "")


def guidelines(task: str) -> str:
    """The approved guidelines for a task, to put at the end of the system prompt. Often "".

    Call it inside `run()`, where it returns the same text every time. It sends the task's text to the
    endpoint, waits for at most OTEL_CONSISTENCY_GUIDELINES_WAIT seconds, and never raises for a fault.
    """
    return _report_arm(_look_up(task).wait())


async def guidelines_async(task: str) -> str:
    """As `guidelines()`, without blocking the event loop."""
    return _report_arm(await _look_up(task).wait_async())


def _look_up(task: str) -> Lookup:
    if not isinstance(task, str):
        raise TypeError("guidelines() takes the text of the task, such as the user's request")
    return (installed or _uninstrumented_cache()).for_task(task, _scope.current().tags).lookup


def _report_arm(assignment: Assignment) -> str:
    """Tells the collector the run's arm, in a span of its own, since another library may record the steps."""
    scope = _scope.current()
    has_run = run_of(scope.tags) or trace.get_current_span().get_span_context().is_valid
    if has_run and not assignment.tags.items() <= scope.tags.items():
        if run_of(scope.tags):
            scope.tags.update(assignment.tags)
        with _guiding:
            Span("guidelines", trace.SpanKind.INTERNAL, {**scope.tags, **assignment.tags}, scope).end({})
    return assignment.text
