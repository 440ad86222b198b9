"""Steps that wait for replay. A worker leases them, and the leases of a dead worker run out."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple
from uuid import uuid4

from ...model import Mode
from ..engines.base import CLOCK_SLACK, Transaction

LEASE_SECONDS = 15


class NewJob(NamedTuple):
    step: int
    endpoint: str
    service: str
    cost: int = 0  # As expected on arrival.
    run_cost: float = 0  # That of the steps which were queued with it from its run, up to and with this one.


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    id: int
    step: int
    service: str
    mode: Mode
    cost: int
    run_cost: float
    failures: int
    lease: str
    is_shed: bool = False  # It was leased to be skipped, since its turn would come too late.


@dataclass(slots=True)
class Backlog:
    """One service's jobs."""

    cost: float = 0
    leased: float = 0  # The cost of those that are being replayed.
    endpoints: set[str] = field(default_factory=set)


def add(tx: Transaction, mode: Mode, jobs: Iterable[NewJob]) -> None:
    tx.send_rows(
        "INSERT INTO queue (step, endpoint, service, cost, run_cost, mode, due) VALUES {}",
        [(*job, mode.value, 0) for job in jobs],
    )


def claim(
    tx: Transaction,
    endpoint: str,
    service: str,
    most: int,
    *,
    can_pay: Callable[[int], bool],
    from_id: int = 0,
) -> list[Job]:
    """Lease a service's oldest jobs, up to the first whose cost it can't pay."""
    lease = uuid4().hex
    rows = tx.all(
        "SELECT id, step, mode, cost, run_cost, failures FROM queue WHERE endpoint = ? AND service = ? "
        f"AND id >= ? AND (due <= ? OR due > ?) ORDER BY id LIMIT ? {tx.skip_locked}",
        *(endpoint, service, from_id, tx.now, tx.now + CLOCK_SLACK, most),
    )
    oldest = (
        Job(
            id=id,
            step=step,
            service=service,
            mode=Mode(mode),
            cost=cost,
            run_cost=run,
            failures=n,
            lease=lease,
        )
        for id, step, mode, cost, run, n in rows
    )
    jobs = list(takewhile(lambda job: can_pay(job.cost), oldest))
    tx.many(
        "UPDATE queue SET lease = ?, due = ? WHERE id = ?",
        [(lease, tx.now + LEASE_SECONDS, j.id) for j in jobs],
    )
    return jobs


def first_behind(tx: Transaction, service: str, cost: float) -> int | None:
    """Return the id of a service's first job that has more than `cost` ahead of it."""
    row = tx.one(
        "SELECT id FROM (SELECT id, sum(cost) OVER (ORDER BY id) - cost AS ahead FROM queue "
        "WHERE service = ?) AS line WHERE ahead > ? ORDER BY id LIMIT 1",
        *(service, cost),
    )
    return row[0] if row else None


def renew(tx: Transaction, jobs: Collection[Job]) -> None:
    """A locked job is being finished or handed back. Waiting for it would let the other leases lapse."""
    own = f"SELECT id FROM queue WHERE id = ? AND lease = ? {tx.skip_locked}"
    tx.many(
        f"UPDATE queue SET due = ? WHERE id IN ({own})",
        [(tx.now + LEASE_SECONDS, job.id, job.lease) for job in _in_order(jobs)],
    )


def release(tx: Transaction, jobs: Collection[Job], delay: float = 0, failed: bool = False) -> None:
    tx.many(
        "UPDATE queue SET lease = NULL, due = ?, failures = failures + ? WHERE id = ? AND lease = ?",
        [(tx.now + delay, int(failed), job.id, job.lease) for job in _in_order(jobs)],
    )


def _in_order(jobs: Iterable[Job]) -> list[Job]:
    """Rows that all lock in one order can't deadlock."""
    return sorted(jobs, key=lambda job: job.id)


def finish(tx: Transaction, job: Job) -> bool:
    """Take a job off the queue. Only the first to do so gets True, and may record its result."""
    return bool(finish_all(tx, [job]))


def finish_all(tx: Transaction, jobs: Collection[Job]) -> set[int]:
    """The same for several. Return the ids of those that were still there."""
    ids = sorted(job.id for job in jobs)
    return {id for (id,) in tx.among("DELETE FROM queue WHERE id IN ({}) RETURNING id", ids)}


def endpoints(tx: Transaction) -> set[str]:
    return {name for (name,) in tx.all("SELECT DISTINCT endpoint FROM queue")}


def backlogs(tx: Transaction) -> dict[str, Backlog]:
    found: dict[str, Backlog] = {}
    for service, endpoint, cost, leased in tx.all(
        "SELECT service, endpoint, sum(cost), coalesce(sum(cost) FILTER (WHERE lease <> '' AND due > ?), 0) "
        "FROM queue GROUP BY service, endpoint",
        tx.now,
    ):
        backlog = found.setdefault(service, Backlog())
        backlog.cost += float(cost)
        backlog.leased += float(leased)
        backlog.endpoints.add(endpoint)
    return found
