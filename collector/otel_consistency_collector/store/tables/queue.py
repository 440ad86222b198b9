"""Steps that wait for replay. A worker leases them, and the leases of a dead worker run out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import uuid4

from ...model import Mode
from ..engines.base import Transaction

LEASE_SECONDS = 15


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    id: int
    step: int
    mode: Mode
    cost: int
    failures: int
    lease: str


def add(tx: Transaction, mode: Mode, jobs: Iterable[tuple[int, str, int]]) -> None:
    """Queue jobs. Each is a step, the name of its endpoint and its expected cost."""
    tx.many(
        "INSERT INTO queue (step, endpoint, cost, mode, due) VALUES (?, ?, ?, ?, 0)",
        [(*job, mode.value) for job in jobs],
    )


def claim(tx: Transaction, endpoint: str, most: int) -> list[Job]:
    lease = uuid4().hex
    query = (
        "SELECT id, step, mode, cost, failures FROM queue WHERE endpoint = ? AND due <= ? ORDER BY id LIMIT ?"
    )
    rows = tx.all(f"{query} {tx.skip_locked}", endpoint, tx.now, most)
    jobs = [
        Job(id=id, step=step, mode=Mode(mode), cost=cost, failures=failures, lease=lease)
        for id, step, mode, cost, failures in rows
    ]
    tx.many(
        "UPDATE queue SET lease = ?, due = ? WHERE id = ?",
        [(lease, tx.now + LEASE_SECONDS, j.id) for j in jobs],
    )
    return jobs


def renew(tx: Transaction, jobs: Collection[Job]) -> None:
    tx.many(
        "UPDATE queue SET due = ? WHERE id = ? AND lease = ?",
        [(tx.now + LEASE_SECONDS, job.id, job.lease) for job in jobs],
    )


def release(tx: Transaction, jobs: Collection[Job], delay: float = 0, failed: bool = False) -> None:
    tx.many(
        "UPDATE queue SET lease = NULL, due = ?, failures = failures + ? WHERE id = ? AND lease = ?",
        [(tx.now + delay, int(failed), job.id, job.lease) for job in jobs],
    )


def finish(tx: Transaction, job: Job) -> bool:
    """Take a job off the queue. Only the first to do so gets True, and may record its result."""
    return tx.execute("DELETE FROM queue WHERE id = ?", job.id) == 1


def endpoints(tx: Transaction) -> set[str]:
    return {name for (name,) in tx.all("SELECT DISTINCT endpoint FROM queue")}


def backlog(tx: Transaction) -> float:
    """Return the expected tokens to replay all that is queued."""
    return float(tx.value("SELECT coalesce(sum(cost), 0) FROM queue"))
