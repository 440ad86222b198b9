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
from .._attributes import Attributes
from .._faults import Contained, warn_once
from .._settings import ENDPOINT, Settings, read_settings
from .._spans import Span
from .lookup import NO_ADVICE, Advice, Asker, Lookup
from .request import user_texts

_LONGEST_TASK = 2000
_RUNS_REMEMBERED = 10_000
_UNNAMED_RUN_SECONDS = 600

_guiding = Contained("get guidelines")


@dataclass(frozen=True, slots=True)
class Guidance:
    lookup: Lookup
    by_hand: bool  # The agent asked for the text, and places it itself.
    until: float = math.inf


class Guide:
    """Remembers each run's lookup, so that all of its steps get the same text."""

    def __init__(self, settings: Settings, tracer_provider: object = None) -> None:
        self._settings, self._provider = settings, tracer_provider
        self._asker = settings.guidelines_endpoint and Asker(settings.guidelines_endpoint)
        self._runs: OrderedDict[tuple[str, object], Guidance] = OrderedDict()
        self._salt = uuid.uuid4().hex

    def for_request(self, api: Api, body: Json, tags: Attributes) -> Guidance | None:
        run = _run_of(tags) or api.conversation(body)
        if run and (known := self._known(run, tags)):
            return known
        said = user_texts(api, body)
        if run:  # The last, since worked examples and earlier tasks come before it.
            return self._begin(run, tags, said[-1] if said else "", by_hand=False)
        if not said:
            return None
        # All that the steps of an unnamed run are sure to share is their opening.
        run = f"{self._salt}{hash(said[0])}"
        return self._known(run, tags) or self._begin(run, tags, said[0], False, _UNNAMED_RUN_SECONDS)

    def for_task(self, task: str, tags: Attributes) -> Guidance:
        span = trace.get_current_span().get_span_context()
        run = _run_of(tags) or (f"{span.trace_id:032x}" if span.is_valid else uuid.uuid4().hex)
        return self._known(run, tags) or self._begin(run, tags, task, by_hand=True)

    def _known(self, run: str, tags: Attributes) -> Guidance | None:
        key = run, tags.get(names.AGENT)
        with suppress(KeyError):  # Single operations on the dict need no lock, which a fork could inherit.
            self._runs.move_to_end(key)
            if monotonic() < (known := self._runs[key]).until:
                return known
            del self._runs[key]
        return None

    def _begin(
        self, run: str, tags: Attributes, task: str, by_hand: bool, life: float = math.inf
    ) -> Guidance:
        new = Guidance(Lookup(self._settings.guidelines_wait), by_hand, monotonic() + life)
        if (first := self._runs.setdefault((run, tags.get(names.AGENT)), new)) is not new:
            return first
        if len(self._runs) > _RUNS_REMEMBERED:
            self._runs.popitem(last=False)
        if self._asker:
            with _guiding:
                self._asker.start(new.lookup, self._question(run, tags, task))
                return new
        else:
            warn_once(f"guidelines need {ENDPOINT} to be the address of `serve`. Runs go on without them.")
        new.lookup.settle(NO_ADVICE)
        return new

    def _question(self, run: str, tags: Attributes, task: str) -> dict[str, str]:
        redact = self._settings.redact
        resource = getattr(self._provider or trace.get_tracer_provider(), "resource", None) or _resource()
        return {
            "service": str(resource.attributes.get("service.name", "")),
            "agent": str(tags.get(names.AGENT, "")),
            "run_id": run,
            "task_id": str(tags.get(names.TASK_ID, "")),
            "task": (redact(task) if redact else task)[:_LONGEST_TASK],
        }


installed: Guide | None = None  # The instrumentor's.


@cache
def _uninstrumented_guide() -> Guide:
    return Guide(read_settings(None))


@cache
def _resource() -> Resource:
    return Resource.create()


def _run_of(tags: Attributes) -> str:
    return str(tags.get(names.RUN_ID) or tags.get(names.CONVERSATION_ID) or "")


def guidelines(task: str) -> str:
    """The approved guidelines for a task, to put at the end of the system prompt. Often "".

    Call it inside `run()`, where it returns the same text every time. It sends the task's text to the
    endpoint, waits for at most OTEL_CONSISTENCY_GUIDELINES_WAIT seconds, and never raises for a fault.
    """
    return _given(_look_up(task).wait())


async def guidelines_async(task: str) -> str:
    """As `guidelines()`, without blocking the event loop."""
    return _given(await _look_up(task).wait_async())


def _look_up(task: str) -> Lookup:
    if not isinstance(task, str):
        raise TypeError("guidelines() takes the text of the task, such as the user's request")
    return (installed or _uninstrumented_guide()).for_task(task, _scope.current().tags).lookup


def _given(advice: Advice) -> str:
    """Tells the collector the run's arm, in a span of its own, since another library may record the steps."""
    scope = _scope.current()
    has_run = _run_of(scope.tags) or trace.get_current_span().get_span_context().is_valid
    if has_run and not advice.tags.items() <= scope.tags.items():
        if _run_of(scope.tags):
            scope.tags.update(advice.tags)
        with _guiding:
            Span("guidelines", trace.SpanKind.INTERNAL, {**scope.tags, **advice.tags}, scope).end({})
    return advice.text
