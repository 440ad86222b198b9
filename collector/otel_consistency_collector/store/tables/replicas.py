"""The replicas that are running, and the counters of those that are not.

A sum over replicas would lose what a departed one counted. Added to another's counters, that would look like
a burst of traffic, so one replica exports it apart, under a label that changes whenever the absent ones do.
"""

import json
from typing import NamedTuple
from zlib import crc32

from ..engines.base import CLOCK_SLACK, Transaction
from .counters import CounterBuffer, Series

HEARTBEAT_SECONDS = 5
NOBODY = ""  # Has the counters of those that are long gone, and those of a store that came from SQLite.

_ABSENT_AFTER = 30
_FORGOTTEN_AFTER = 86_400


class Departed(NamedTuple):
    label: str
    counters: dict[Series, float]


def report(tx: Transaction, name: str) -> None:
    tx.send(
        "INSERT INTO replicas VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET seen = excluded.seen",
        name,
        tx.now,
    )


def departed(tx: Transaction, exporter: str) -> Departed | None:
    """Return the sums over the replicas that are absent, if it falls to this one to export them."""
    seen: dict[str, float] = dict(tx.all("SELECT name, seen FROM replicas"))
    credible = {name: at for name, at in seen.items() if at < tx.now + CLOCK_SLACK}
    # Not by the clock: while the database takes no writes, each would take all the others for absent.
    latest = min(max(credible.values(), default=0), tx.now)
    present = {name for name, at in credible.items() if latest - at < _ABSENT_AFTER} | {exporter}
    if exporter == NOBODY or exporter != min(present):
        return None
    query = "SELECT name, labels, sum(value) FROM counters WHERE replica NOT IN ({}) GROUP BY name, labels"
    rows = sorted(tx.among(query, present))
    absences = sorted(each for each in seen.items() if each[0] not in present)
    label = crc32(json.dumps([absences, [row[:2] for row in rows]]).encode())
    counters = {(name, tuple(json.loads(labels))): value for name, labels, value in rows}
    return Departed(f"{label:08x}", counters) if rows else None


def forget_long_gone(tx: Transaction) -> None:
    """Pool the counters of replicas that have been away for a day, so that changing names don't pile up."""
    # Commands count too, and so did the replicas of format 1. Their day starts now.
    tx.send(
        "INSERT INTO replicas SELECT DISTINCT replica, CAST(? AS DOUBLE PRECISION) FROM counters "
        "WHERE replica <> ? ON CONFLICT DO NOTHING",
        *(tx.now - 2 * _ABSENT_AFTER, NOBODY),
    )
    gone = tx.all("DELETE FROM replicas WHERE seen < ? RETURNING name", tx.now - _FORGOTTEN_AFTER)
    pooled = CounterBuffer(NOBODY)
    for name, labels, value in tx.among(
        "DELETE FROM counters WHERE replica IN ({}) RETURNING name, labels, value", [name for (name,) in gone]
    ):
        pooled.add((name, tuple(json.loads(labels))), value)
    pooled.save(tx)
