"""One row for each step of a sampled run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain

from ...model import Api, Content, Decision, Fidelity, Request, Upstream
from ..engines.base import Row, Transaction, chunks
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


def content(tx: Transaction, step: Step, cache: messages.Parsed | None = None) -> Content | None:
    """Load a step's request and answer. None where they were never stored, or are gone."""
    request = messages.load(tx, Api(step.api), step.parts, cache) if step.parts else None
    if request is None:
        return None
    request = replace(request, upstream=Upstream.from_text(step.upstream), input_tokens=step.input_tokens)
    return Content(request, live_decision(step), Fidelity(step.fidelity))


def outline(step: Step) -> Request:
    """As much of a step's request as chooses its endpoint."""
    return Request(Api(step.api), {"model": step.model}, Upstream.from_text(step.upstream))


def with_requests(tx: Transaction, responses: Collection[tuple[int, int]]) -> Iterable[Row]:
    """Of these runs and responses, find those whose request is kept. An unsafe one is never kept."""
    query = "SELECT run, response FROM steps WHERE run = ? AND response = ? AND parts IS NOT NULL LIMIT 1"
    return tx.send_each(query, responses)


def of_run(tx: Transaction, run: int) -> list[Step]:
    return STEPS.where(tx, "run = ? ORDER BY started, id", run)


def of_traces(tx: Transaction, traces: Collection[bytes]) -> Iterator[Step]:
    return STEPS.send_among(tx, "trace IN ({})", traces)


def of_spans(tx: Transaction, spans: Collection[tuple[bytes, bytes]]) -> Iterator[Step]:
    return STEPS.send_each(tx, _first_with("trace, span", 1), [(*span, *span) for span in spans])


def children(tx: Transaction, spans: Collection[tuple[bytes, bytes]], limit: int) -> Iterator[Step]:
    return STEPS.send_each(
        tx, _first_with("parent, trace", limit), [(span, trace) * 2 for trace, span in spans]
    )


def _first_with(key: str, limit: int) -> str:
    """Write a condition that only this key's index can serve, and that takes the key twice.

    Given plain equality, PostgreSQL goes by the average trace, and may read all of a long one for each span.
    """
    following = f"SELECT id, {key} FROM steps WHERE ({key}) >= (?, ?) ORDER BY {key} LIMIT {limit:d}"
    return f"id IN (SELECT id FROM ({following}) AS following WHERE ({key}) = (?, ?))"


def around(tx: Transaction, times: Collection[tuple[bytes, float, float]], beyond: int) -> Iterator[Step]:
    """For each trace and two times, find the steps that started between them, and some on either side."""
    starts, ends = [(trace, start) for trace, start, _ in times], [(trace, end) for trace, _, end in times]
    return chain(
        STEPS.send_each(tx, f"trace = ? AND started <= ? ORDER BY started DESC LIMIT {beyond:d}", starts),
        STEPS.send_each(tx, "trace = ? AND started > ? AND started <= ? ORDER BY started", times),
        STEPS.send_each(tx, f"trace = ? AND started > ? ORDER BY started LIMIT {beyond:d}", ends),
    )


def unnamed(tx: Transaction, times: Collection[tuple[bytes, float, float]]) -> Iterator[Step]:
    """For each trace and two times, find the open steps between them that have no agent."""
    return STEPS.send_each(
        tx, "trace = ? AND started BETWEEN ? AND ? AND agent = '' AND state = 'open' ORDER BY started", times
    )


def open_in_runs(tx: Transaction, runs: Collection[int]) -> list[Step]:
    return STEPS.among(tx, "run IN ({}) AND state = 'open' ORDER BY id", runs)


def runs_by_step(tx: Transaction, ids: Collection[int]) -> dict[int, int]:
    """Map those of these steps that still exist to their runs."""
    return dict(tx.among("SELECT id, run FROM steps WHERE id IN ({})", ids))


def from_other_sources(tx: Transaction, new: Iterable[Step], *, slack: float, limit: int) -> Iterator[Step]:
    """Of the latest steps with each one's conversation hash, find other sources' that overlap it in time."""
    return STEPS.send_each(
        tx,
        "id IN (SELECT id FROM (SELECT id, source, ended FROM steps WHERE tip = ? "
        f"AND started BETWEEN ? AND ? ORDER BY started DESC LIMIT {limit:d}) AS latest "
        "WHERE source <> ? AND ended >= ?)",
        [(s.conversation_hash, 2 * s.started - s.ended - slack, s.ended, s.source, s.started) for s in new],
    )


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
    alike = defaultdict(list)
    for step in steps:
        alike[step.state, step.skip, step.agent, step.weight].append(step.id)
    for values, ids in alike.items():
        for some in chunks(ids, 500):
            marks = ",".join("?" * len(some))
            tx.send(
                f"UPDATE steps SET state = ?, skip = ?, agent = ?, weight = ? WHERE id IN ({marks})",
                *values,
                *some,
            )


def pass_on_weight(tx: Transaction, step: Step) -> None:
    """Let a run's other chosen steps stand for one that was left out after all.

    Call it before changing the step, since another that is left out just now may be adding to its weight.
    """
    tx.send_key_locks([("weights", step.run)])
    weight = tx.value("SELECT weight FROM steps WHERE id = ?", step.id) or 0
    others = "run = ? AND id <> ? AND state IN ('queued', 'scored')"
    if count := tx.value(f"SELECT count(*) FROM steps WHERE {others}", step.run, step.id):
        tx.execute(f"UPDATE steps SET weight = weight + ? WHERE {others}", weight / count, step.run, step.id)


def delete(tx: Transaction, ids: Collection[int]) -> None:
    tx.send_among("DELETE FROM steps WHERE id IN ({})", ids)
