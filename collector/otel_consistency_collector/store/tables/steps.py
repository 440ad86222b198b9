"""One row for each step of a sampled run."""

from dataclasses import dataclass
from enum import StrEnum

from ...model import Api, Content, Decision, Fidelity
from ..engines.base import Transaction
from ..packing import unpack
from . import messages
from .table import Table


class State(StrEnum):
    OPEN = "open"  # Its run is still going, and a better view of the same call may yet replace it.
    QUEUED = "queued"
    SCORED = "scored"
    SKIPPED = "skipped"


WAITING = "state IN ('open', 'queued')"  # Spelled as in the index.


@dataclass(slots=True, eq=False)
class Step:
    id: int
    run: int
    trace: bytes
    span: bytes
    parent: bytes
    source: int  # Digest of who reported it.
    response: int | None  # Digest of the response's id.
    started: float
    ended: float
    arrived: float
    service: str
    agent: str
    model: str
    site: str
    state: str = State.OPEN.value
    skip: str = ""  # Why it was, or will be, skipped.
    api: str = ""
    fidelity: str = ""  # Empty where the span had no readable request.
    kind: str = ""  # Of the live decision.
    tip: int | None = None  # Digest of its history and answer.
    parts: str | None = None  # Its request, as `messages` keeps it. None once expired.
    decision: bytes | None = None
    output_tokens: int = 0
    cost: int = 0  # Expected tokens to replay it.


STEPS = Table("steps", Step)


def live_decision(step: Step) -> Decision | None:
    return Decision.from_json(unpack(step.decision)) if step.decision else None


def content(tx: Transaction, step: Step, at_hand: dict[int, bytes] | None = None) -> Content | None:
    """None where it was never stored, or is gone."""
    request = messages.load(tx, Api(step.api), step.parts, at_hand) if step.parts else None
    return Content(request, live_decision(step), Fidelity(step.fidelity)) if request else None
