"""The inspector's jobs. One replica runs each, under a lease, and any replica can show or cancel it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ..engines.base import CLOCK_SLACK, Transaction
from .table import Table

LOCK = "jobs"  # Held by whoever starts one.
LEASE_SECONDS = 20
MOST_KEPT = 100  # Of the plans, and as many of the jobs that were started.

State = Literal["planned", "running", "done", "failed", "cancelled"]


@dataclass(slots=True, kw_only=True)
class JobRow:
    id: int = 0
    name: str  # Its id in the API.
    action: str  # The path that starts it.
    state: State
    plan: bytes
    arguments: bytes | None  # None once a step that it quotes is gone. It then keeps no result either.
    result: bytes | None = None
    created: float = 0
    ended: float | None = None
    held_until: float = 0
    cancelling: bool = False
    done: int = 0
    total: int = 0  # 0 until the work has said.
    tokens: int = 0  # Spent so far.

    def is_held(self, now: float) -> bool:
        """Whether a process is working on it. One that is `running` and not held lost its process."""
        return self.state == "running" and now < self.held_until < now + CLOCK_SLACK


JOBS = Table("jobs", JobRow)


def add(tx: Transaction, job: JobRow, quoted_steps: Collection[int]) -> JobRow:
    job.created, job.held_until = tx.now, tx.now + LEASE_SECONDS
    JOBS.insert(tx, job)
    tx.many("INSERT INTO job_steps (step, job) VALUES (?, ?)", [(step, job.id) for step in set(quoted_steps)])
    alike = "state = 'planned'" if job.state == "planned" else "state <> 'planned'"
    older = f"SELECT id FROM jobs WHERE {alike} ORDER BY id DESC LIMIT 1 OFFSET ?"
    _remove(tx, f"{alike} AND id <= ?", tx.value(older, MOST_KEPT) or 0)
    return job


def named(tx: Transaction, name: str) -> JobRow | None:
    return JOBS.first(tx, "name = ?", name)


def started(tx: Transaction) -> list[JobRow]:
    """List all but the dry runs, latest first."""
    return JOBS.where(tx, "state <> 'planned' ORDER BY id DESC")


def held(tx: Transaction, action: str) -> JobRow | None:
    running = JOBS.where(tx, "state = 'running' AND action = ?", action)
    return next((job for job in running if job.is_held(tx.now)), None)


def renew(tx: Transaction, name: str, done: int, total: int, tokens: int) -> JobRow | None:
    """Save the progress and extend the lease. None if it ran out: the job may have been started again."""
    changed = tx.execute(
        "UPDATE jobs SET held_until = ?, done = ?, total = ?, tokens = ? WHERE name = ? AND held_until > ?",
        *(tx.now + LEASE_SECONDS, done, total, tokens, name, tx.now),
    )
    return named(tx, name) if changed else None


def ask_to_cancel(tx: Transaction, name: str) -> None:
    tx.execute("UPDATE jobs SET cancelling = TRUE WHERE name = ? AND state = 'running'", name)


def finish(
    tx: Transaction, name: str, state: State, result: bytes, done: int, total: int, tokens: int
) -> None:
    update = "UPDATE jobs SET state = ?, ended = ?, done = ?, total = ?, tokens = ? WHERE name = ?"
    tx.execute(update, state, tx.now, done, total, tokens, name)
    tx.execute("UPDATE jobs SET result = ? WHERE name = ? AND arguments IS NOT NULL", result, name)


def forget(tx: Transaction, steps: Collection[int]) -> None:
    """Remove the text of the jobs that may quote these steps."""
    quoting = {job for (job,) in tx.among("DELETE FROM job_steps WHERE step IN ({}) RETURNING job", steps)}
    tx.among("UPDATE jobs SET arguments = NULL, result = NULL WHERE id IN ({})", quoting)


def expire(tx: Transaction, before: float) -> None:
    _remove(tx, "coalesce(ended, created) < ?", before)


def _remove(tx: Transaction, condition: str, value: object) -> None:
    idle = "(state <> 'running' OR held_until < ?)"
    removed = tx.all(f"DELETE FROM jobs WHERE {condition} AND {idle} RETURNING id", value, tx.now)
    tx.among("DELETE FROM job_steps WHERE job IN ({})", [id for (id,) in removed])
