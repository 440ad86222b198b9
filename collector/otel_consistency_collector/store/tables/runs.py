"""One row for each run, sampled or not."""

import math
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...model.ids import normalize_id
from ...model.outcome import OutcomeSource, precedence
from ..engines.base import CLOCK_SLACK, Row, Transaction
from . import messages
from .demand import RunCosts
from .table import Table

# Whoever changes runs, open steps or messages either takes this, and has them all to itself, or calls
# `work_beside_others` and locks each run that it changes.
LOCK = "runs"


@dataclass(slots=True, eq=False, kw_only=True)
class Run:
    id: int = 0
    trace: bytes = b""  # Its latest. The others are found through its steps.
    name: str = ""  # The user's run id.
    conversation: str = ""  # Its first. `in_conversations` knows the others too.
    service: str = ""  # Empty while an outcome is all that has arrived.
    version: str = ""
    agent: str = ""
    task: str = ""
    tier: str = ""
    scenario: str = ""
    arm: str = ""
    relation: str = ""
    outcome: bool | None = None
    outcome_source: str = OutcomeSource.REPORTED.value
    outcome_at: float = 0
    steps: int = 0
    failed: bool = False  # One of its spans ended in an error.
    tool_error: bool = False
    repeated_call: bool | None = None  # Whether it answered its first tool error with the same call.
    started: float = 0  # By the sender's clock; other times are by the store's.
    touched: float = 0  # When a span last arrived.
    opened: float | None = None  # None once it has been closed.
    draw: float | None = None  # Uniform in [0, 1), from its first step on.
    rate: float = 0  # The chance that it had of being replayed.
    rate_is_final: bool = False
    kept_rate: float = (
        0  # The chance that it had of its content being kept until it ends. No less than `rate`.
    )
    cost: int = 0  # Expected to replay its open steps.
    allowed: float = 0  # What its earlier instalments were allowed to cost, on average over the draws.
    queued: float = 0  # What those of their steps that were chosen cost.
    prefix_hash: int | None = None  # Of the history that its first step continues.
    conversation_hash: int | None = None  # Of its longest history, answer included.
    depth: int = 0  # Turns in that history.
    fingerprints: bytes = b""  # Of steps that have no row.
    uncounted: str = ""  # Steps whose counting waits for the agent's name.
    has_replaced_steps: bool = False  # Then some of its messages may be unused, until it is closed.

    @property
    def sampled(self) -> bool:
        return self.draw is not None and self.draw < self.rate

    @property
    def kept(self) -> bool:
        return self.draw is not None and self.draw < self.kept_rate

    @property
    def anonymous(self) -> bool:
        return not (self.name or self.conversation)

    @property
    def reported_outcome(self) -> bool | None:
        """Unlike the others, which each turn may give anew, this one is about the whole run."""
        return self.outcome if self.outcome_source == OutcomeSource.REPORTED else None

    def offer_outcome(
        self, success: bool, source: str = OutcomeSource.REPORTED, at: float | None = None
    ) -> bool:
        """Take it unless the run's own has precedence, and return which. With no time, it is the latest."""
        if at is None:
            at = self.outcome_at if source == self.outcome_source else 0
        if self.outcome is not None:
            own = precedence(self.outcome_source, self.outcome_at, bool(self.outcome))
            if precedence(source, at, success) < own:
                return False
        self.outcome, self.outcome_source, self.outcome_at = bool(success), str(source), at
        return True


class OpenRuns(NamedTuple):
    total: int
    new: dict[str, RunCosts]  # By service, those with steps whose rate is not yet final.


class StoredTrace(NamedTuple):
    trace: bytes
    run: int  # Its latest.
    steps: int  # Counted only as far as was asked.


RUNS = Table(
    "runs",
    Run,
    {
        "rate_is_final": "settled",
        "prefix_hash": "origin",
        "conversation_hash": "tip",
        "fingerprints": "marks",
    },
)


def work_beside_others(tx: Transaction) -> None:
    tx.send_lock(LOCK, shared=True)


def lock_ids(tx: Transaction, names: Iterable[str], conversations: Iterable[str] = ()) -> None:
    """Keep others from making a run with one of these ids. Lock traces first, and runs afterwards."""
    tx.send_key_locks([*(("run", name) for name in names), *(("conversation", id) for id in conversations)])


def lock_traces(tx: Transaction, traces: Iterable[bytes]) -> None:
    """Keep others from adding spans or log events to these traces."""
    tx.send_key_locks(traces)


def lock_histories(tx: Transaction, hashes: Iterable[int]) -> None:
    """Keep others from adding a step that has or continues one of these conversation hashes."""
    tx.send_key_locks(hashes)


def lock_found(tx: Transaction, find: Callable[[], Iterable[int]], held: Container[int] = ()) -> list[Run]:
    """Lock and read the runs whose ids `find` gives, other than those already `held`.

    It is called again until it gives no more, since a run may join another while its lock is awaited.
    """
    asked: set[int] = set()
    sent = []
    while ids := {id for id in find() if id not in held} - asked:
        asked |= ids
        sent.append(RUNS.send_among(tx, f"id IN ({{}}) ORDER BY id {tx.for_update}", sorted(ids)))
    return [run for found in sent for run in found]


def _ids(rows: Iterable[Row]) -> Iterator[int]:
    return (id for (id,) in rows)


# These send their queries, and so share a round trip. The conditions on names and hashes are spelled as in
# the partial indexes, so that both engines use those.


def with_names(tx: Transaction, names: Collection[str]) -> Iterator[int]:
    return _ids(tx.send_among("SELECT id FROM runs WHERE name IN ({}) AND name <> ''", names))


def unnamed_in_conversations(tx: Transaction, conversations: Collection[str]) -> Iterator[int]:
    query = "SELECT id FROM runs WHERE conversation IN ({}) AND conversation <> '' AND name = ''"
    return _ids(tx.send_among(query, conversations))


def of_traces(tx: Transaction, traces: Collection[bytes], *, most_steps: int) -> Iterator[StoredTrace]:
    rows = tx.send_each(
        # Not `trace = wanted`, for which PostgreSQL may walk all runs by id where one trace has most of them.
        "SELECT wanted, coalesce((SELECT id FROM (SELECT trace, id FROM runs WHERE trace <= wanted "
        "ORDER BY trace DESC, id DESC LIMIT 1) AS last WHERE trace = wanted), "
        "(SELECT run FROM steps WHERE trace = wanted ORDER BY started DESC LIMIT 1)), "
        f"(SELECT count(*) FROM (SELECT 1 FROM steps WHERE trace = wanted LIMIT {most_steps:d}) AS first) "
        "FROM (SELECT ? AS wanted) AS one",
        [(trace,) for trace in traces],
    )
    return (StoredTrace(*row) for row in rows if row[1])


def ending_with(tx: Transaction, ends: Collection[tuple[str, int, int]]) -> Iterator[int]:
    """For each service, conversation hash and limit, find the latest runs that have that hash."""
    condition = "service = ? AND tip = ? AND tip IS NOT NULL ORDER BY touched DESC, id DESC LIMIT ?"
    return _ids(tx.send_each(f"SELECT id FROM runs WHERE {condition}", ends))


def continuing(tx: Transaction, hashes: Collection[int], *, since: float) -> Iterator[int]:
    """Find the runs without ids whose first step continues one of these conversations."""
    condition = "origin IN ({}) AND origin IS NOT NULL AND name = '' AND conversation = '' AND started >= ?"
    return _ids(tx.send_among(f"SELECT id FROM runs WHERE {condition}", hashes, since))


def in_conversations(tx: Transaction, conversations: Collection[str]) -> set[int]:
    """Find the ids of the runs that had any of these conversation ids, first or later."""
    return {id for _, id in by_conversation(tx, conversations)}


def by_conversation(tx: Transaction, conversations: Collection[str]) -> list[tuple[str, int]]:
    """The same, each after the conversation id that led to it."""
    first = "SELECT conversation, id FROM runs WHERE conversation IN ({}) AND conversation <> ''"
    later = "SELECT conversation, run FROM run_conversations WHERE conversation IN ({})"
    return tx.among(first, conversations) + tx.among(later, conversations)


def add_conversation(tx: Transaction, run: Run, conversation: str) -> None:
    if conversation and conversation != run.conversation:
        tx.send("INSERT INTO run_conversations VALUES (?, ?) ON CONFLICT DO NOTHING", conversation, run.id)


def idle(tx: Transaction, *, touched_by: float, opened_by: float, limit: int, claim: bool) -> list[Run]:
    """Find the open runs that have had no span since `touched_by`, or have been open since `opened_by`.

    Failing those, find the ones that were opened under a clock that ran ahead.
    With `claim` they are locked, and any that a batch is adding to is left for later.
    """
    end = f"LIMIT {limit:d} {tx.skip_locked if claim else ''}"
    condition = f"opened IS NOT NULL AND opened <= ? AND (touched <= ? OR opened <= ?) ORDER BY opened {end}"
    found = RUNS.where(tx, condition, touched_by, touched_by, opened_by)
    return found or RUNS.where(tx, f"opened IS NOT NULL AND opened > ? {end}", tx.now + CLOCK_SLACK)


def count_open(tx: Transaction, *, costly_from: float) -> OpenRuns:
    rows = tx.all(
        "SELECT service, steps > 0 AND NOT settled, count(*), count(*) FILTER (WHERE draw < kept_rate), "
        "coalesce(sum(cost) FILTER (WHERE cost <= ?), 0), coalesce(sum(cost) FILTER (WHERE cost > ?), 0), "
        "count(*) FILTER (WHERE cost > ?) FROM runs WHERE opened IS NOT NULL GROUP BY 1, 2",
        *[costly_from] * 3,
    )
    new = {service: RunCosts(*map(float, sums)) for service, is_new, *sums in rows if is_new}
    return OpenRuns(sum(row[2] for row in rows), new)


def with_steps_or_outcome(tx: Transaction) -> list[Run]:
    return RUNS.where(tx, "steps > 0 OR outcome IS NOT NULL ORDER BY started, id")


def merge(tx: Transaction, source: Run, target: Run) -> None:
    """Delete `source`, and give its steps and messages to `target`."""
    tx.send("DELETE FROM runs WHERE id = ?", source.id)
    if source.conversation:
        add_conversation(tx, target, source.conversation)
        tx.send(
            "INSERT INTO run_conversations SELECT conversation, ? FROM run_conversations "
            "WHERE run = ? AND conversation <> ? ON CONFLICT DO NOTHING",
            *(target.id, source.id, target.conversation),
        )
        tx.send("DELETE FROM run_conversations WHERE run = ?", source.id)
    if source.steps:
        tx.send("UPDATE steps SET run = ? WHERE run = ?", target.id, source.id)
        messages.move(tx, source.id, target.id)


def agents(
    tx: Transaction, *, touched_since: float = -math.inf, touched_before: float = math.inf
) -> list[tuple[str, str]]:
    """List each service and agent that has such a run. It hops along the index, since runs are many."""
    first = "(SELECT id FROM runs WHERE {} ORDER BY service, agent LIMIT 1)"
    same_service = first.format("service = last.service AND agent > last.agent")
    following = f"coalesce({same_service}, {first.format('service > last.service')})"
    return tx.all(
        f"WITH RECURSIVE hops (id) AS (SELECT {first.format('TRUE')} UNION ALL "
        f"SELECT (SELECT {following} FROM runs AS last WHERE last.id = hops.id) FROM hops WHERE id > 0), "
        "owners AS MATERIALIZED (SELECT (SELECT service FROM runs WHERE runs.id = hops.id) AS service, "
        "(SELECT agent FROM runs WHERE runs.id = hops.id) AS agent FROM hops WHERE id > 0) "
        "SELECT service, agent FROM owners WHERE (SELECT touched FROM runs WHERE service = owners.service "
        "AND agent = owners.agent AND touched >= ? AND touched < ? ORDER BY touched LIMIT 1) IS NOT NULL "
        "ORDER BY service, agent",
        *(touched_since, touched_before),
    )


def record_outcome(tx: Transaction, name: str, success: bool) -> bool:
    """Set a run's outcome, and return whether its spans have arrived. If not, it waits for them."""
    name = normalize_id(name)
    work_beside_others(tx)
    lock_ids(tx, [name])
    found = lock_found(tx, lambda: with_names(tx, [name]))
    for run in found:
        run.outcome, run.outcome_source, run.outcome_at = success, OutcomeSource.REPORTED.value, tx.now
    RUNS.save(tx, found)
    if not found:
        RUNS.insert(tx, Run(name=name, outcome=success, outcome_at=tx.now, touched=tx.now))
    return any(run.service for run in found)
