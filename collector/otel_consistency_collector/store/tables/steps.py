"""One row for each step of a sampled run."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from ...model import Api, Content, Decision, Fidelity, Request, Upstream
from ..engines.base import Transaction
from ..packing import unpack
from . import messages
from .table import Table


class State(StrEnum):
    OPEN = "open"  # Its run is still going, and a better view of the same call may yet replace it.
    QUEUED = "queued"
    SCORED = "scored"
    SKIPPED = "skipped"


@dataclass(slots=True, eq=False, kw_only=True)
class Step:
    id: int = 0
    run: int = 0
    trace: bytes
    span: bytes
    parent: bytes = b""
    source: int = 0  # Digest of who reported it.
    response: int | None = None  # Digest of the response's id.
    started: float
    ended: float
    arrived: float
    service: str
    version: str = ""  # Its own `service.version`, which may not be its run's.
    agent: str
    model: str
    site: str
    state: str = State.OPEN.value
    skip: str = ""  # Why it was, or will be, skipped.
    api: str = ""
    upstream: str = ""  # Where its call went.
    fidelity: str = ""  # Empty where the span had no readable request.
    kind: str = ""  # Of the live decision.
    conversation_hash: int | None = None  # Of its history and answer.
    parts: str | None = None  # Its request, as `messages` keeps it. None once expired.
    decision: bytes | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: int = 0  # Expected to replay it, in the unit of `Terms.cost`.
    weight: float = 1  # How many of its run's steps it stands for, if it is scored.

    @property
    def is_extra(self) -> bool:
        """Whether it was taken from an unsampled run, for its site's sake. It was counted as skipped then."""
        return not self.weight


STEPS = Table("steps", Step, {"conversation_hash": "tip"})


def live_decision(step: Step) -> Decision | None:
    return Decision.from_json(unpack(step.decision)) if step.decision else None


def content(tx: Transaction, step: Step, cache: dict[int, bytes] | None = None) -> Content | None:
    """Load a step's request and answer. None where they were never stored, or are gone."""
    request = messages.load(tx, Api(step.api), step.parts, cache) if step.parts else None
    if request is None:
        return None
    request = replace(request, upstream=Upstream.from_text(step.upstream), input_tokens=step.input_tokens)
    return Content(request, live_decision(step), Fidelity(step.fidelity))


def outline(step: Step) -> Request:
    """As much of a step's request as chooses its endpoint."""
    return Request(Api(step.api), {"model": step.model}, Upstream.from_text(step.upstream))


def has_request(tx: Transaction, run: int, response: int) -> bool:
    """Whether the run keeps the request that got this response. An unsafe one is never kept."""
    query = "SELECT 1 FROM steps WHERE run = ? AND response = ? AND parts IS NOT NULL LIMIT 1"
    return tx.one(query, run, response) is not None


def of_run(tx: Transaction, run: int) -> list[Step]:
    return STEPS.where(tx, "run = ? ORDER BY started, id", run)


def of_traces(tx: Transaction, traces: Collection[bytes]) -> list[Step]:
    return STEPS.among(tx, "trace IN ({})", traces)


def open_in_runs(tx: Transaction, runs: Collection[int]) -> list[Step]:
    return STEPS.among(tx, "run IN ({}) AND state = 'open' ORDER BY id", runs)


def runs_by_trace(tx: Transaction, traces: Collection[bytes]) -> dict[bytes, int]:
    return dict(tx.among("SELECT DISTINCT trace, run FROM steps WHERE trace IN ({})", traces))


def runs_by_step(tx: Transaction, ids: Collection[int]) -> dict[int, int]:
    """Map those of these steps that still exist to their runs."""
    return dict(tx.among("SELECT id, run FROM steps WHERE id IN ({})", ids))


def from_other_sources(tx: Transaction, step: Step, *, since: float, limit: int) -> list[Step]:
    """Of the latest steps with the same conversation hash, find those that another source reported."""
    rows = tx.all(
        "SELECT id FROM (SELECT id, source FROM steps WHERE tip = ? AND started BETWEEN ? AND ? "
        "ORDER BY started DESC LIMIT ?) AS latest WHERE source <> ?",
        *(step.conversation_hash, since, step.ended, limit, step.source),
    )
    return STEPS.among(tx, "id IN ({}) ORDER BY started DESC", [id for (id,) in rows]) if rows else []


def waiting(tx: Transaction) -> tuple[int, float | None]:
    """Return how many steps are neither scored nor skipped, and when the oldest of them arrived."""
    count, oldest = tx.all(
        "SELECT count(*), min(arrived) FROM steps WHERE state IN ('open', 'queued') AND weight > 0"
    )[0]
    return count, oldest


def set_state(tx: Transaction, id: int, state: State, skip: str = "") -> None:
    tx.execute("UPDATE steps SET state = ?, skip = ? WHERE id = ?", state.value, str(skip), id)


def save_states(tx: Transaction, steps: Iterable[Step]) -> None:
    """Write the fields that change without the content: state, skip reason, agent and weight."""
    tx.many(
        "UPDATE steps SET state = ?, skip = ?, agent = ?, weight = ? WHERE id = ?",
        [(step.state, step.skip, step.agent, step.weight, step.id) for step in steps],
    )


def pass_on_weight(tx: Transaction, step: Step) -> None:
    """Let a run's other chosen steps stand for one that was left out after all."""
    others = "run = ? AND id <> ? AND state IN ('queued', 'scored')"
    if count := tx.value(f"SELECT count(*) FROM steps WHERE {others}", step.run, step.id):
        tx.execute(
            f"UPDATE steps SET weight = weight + ? WHERE {others}", step.weight / count, step.run, step.id
        )


def delete(tx: Transaction, ids: Collection[int]) -> None:
    tx.among("DELETE FROM steps WHERE id IN ({})", ids)
