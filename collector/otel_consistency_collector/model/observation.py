"""What ingest makes of telemetry, whatever the dialect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .decision import Decision
from .outcome import OutcomeReport
from .request import Fidelity, Request
from .skip import Skip


@dataclass(frozen=True, slots=True)
class Tags:
    """What any span can say about its run. Empty means that it does not say."""

    run_id: str = ""
    conversation_id: str = ""
    agent: str = ""
    task_id: str = ""
    tier: str = ""
    scenario: str = ""
    outcome: bool | None = None
    arm: str = ""  # Of the guideline trial: "guided" or "held_back".
    relation: str = ""  # Of the task to the guidelines' source tasks: "same", "similar" or "unrelated".


@dataclass(frozen=True, slots=True)
class Content:
    request: Request
    decision: Decision | None  # None where the telemetry holds the request but not the answer.
    fidelity: Fidelity


class Call(NamedTuple):  # Quicker to make than a frozen dataclass, and there is one for every span.
    """A model call. Its content stays unparsed until `read`, so that an unsampled call costs little."""

    model: str  # As requested.
    source: str  # Who reported it: the service and the instrumentation scope.
    read: Callable[[], Content | Skip]  # Never raises.
    site: str = ""  # Empty where it must be derived from the content.
    response_id: str = ""
    output_tokens: int = 0
    is_replay: bool = False  # A gateway's view of one of our own replays.
    awaiting_events: bytes = b""  # The span, serialised, where its content may come in log events.


class Observation(NamedTuple):
    """One span that says something about a run. Its strings are valid UTF-8, without NUL, and bounded."""

    trace_id: bytes
    span_id: bytes
    parent_id: bytes  # Empty for the root of a trace.
    service: str
    version: str  # `service.version`.
    started: float  # Unix seconds, by the sender's clock.
    ended: float
    tags: Tags  # Ids and the agent's name are inherited from the nearest ancestor in the same batch.
    failed: bool = False
    is_tool: bool = False
    call: Call | None = None


@dataclass(frozen=True, slots=True)
class Fragment:
    """A log event that holds part of a span's content."""

    trace_id: bytes
    span_id: bytes
    data: bytes  # Opaque outside ingest, and already redacted.


@dataclass(frozen=True, slots=True)
class Batch:
    observations: Sequence[Observation] = ()
    fragments: Sequence[Fragment] = ()
    outcomes: Sequence[OutcomeReport] = ()  # Matched after the rest is stored, since they need its runs.
