"""The replay endpoints that are failing, so that every replica's pages can say so."""

from typing import NamedTuple

from ..engines.base import Transaction


class Outage(NamedTuple):
    endpoint: str
    cause: str  # A `WaitCause`.
    summary: str  # Of the latest failure. It holds no text from a prompt or a reply.
    since: float
    latest: float


def listed(tx: Transaction) -> list[Outage]:
    return list(map(Outage._make, tx.all(f"SELECT {', '.join(Outage._fields)} FROM outages ORDER BY 1")))


def record(tx: Transaction, endpoint: str, cause: str, summary: str) -> None:
    tx.execute(
        "INSERT INTO outages VALUES (?, ?, ?, ?, ?) ON CONFLICT (endpoint) DO UPDATE "
        "SET cause = excluded.cause, summary = excluded.summary, latest = excluded.latest",
        *(endpoint, cause, summary, tx.now, tx.now),
    )


def end(tx: Transaction, endpoint: str) -> None:
    tx.execute("DELETE FROM outages WHERE endpoint = ?", endpoint)


def forget_all(tx: Transaction) -> None:
    tx.execute("DELETE FROM outages")
