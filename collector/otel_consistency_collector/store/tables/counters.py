"""Counters that are written with the work that they count, so that a crash neither loses nor doubles any.

Each replica has its own, which add up in Prometheus like any others.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Collection
from itertools import groupby
from operator import itemgetter

from ...metrics import Metric
from ..engines.base import Store, Transaction

Series = tuple[str, tuple[str, ...]]  # A name and its label values.


class CounterBuffer:
    """Counts that are not yet in the store. It is a `Meter`."""

    def __init__(self, replica: str = "") -> None:
        self.replica = replica
        self._counts: dict[Series, float] = defaultdict(float)
        self._lock = threading.Lock()

    def count(self, metric: Metric, *labels: str, amount: float = 1) -> None:
        self.add((metric.name, labels), amount)

    def observe(self, metric: Metric, *labels: str, value: float) -> None:
        self.add((metric.name, labels), value)
        self.add((metric.name + "_bucket", (*labels, str(metric.bucket_of(value)))), 1)

    def add(self, series: Series, amount: float) -> None:
        with self._lock:
            self._counts[series] += amount

    def save(self, tx: Transaction) -> None:
        """Write a buffer that belongs to this transaction, as its last statement."""
        tx.send_rows(
            "INSERT INTO counters (replica, name, labels, value) VALUES {} "
            "ON CONFLICT (replica, name, labels) DO UPDATE SET value = counters.value + excluded.value",
            # Rows locked in one order can't deadlock.
            [
                (self.replica, name, json.dumps(labels), n)
                for (name, labels), n in sorted(self._counts.items())
            ],
        )

    def flush(self, store: Store) -> None:
        """Write a long-lived buffer and empty it. If that fails, the counts stay for the next time."""
        taken = CounterBuffer(self.replica)
        with self._lock:
            taken._counts, self._counts = self._counts, taken._counts
        if not taken._counts:
            return
        try:
            with store.write() as tx:
                taken.save(tx)
        except BaseException:
            for series, amount in taken._counts.items():
                self.add(series, amount)
            raise


def read(tx: Transaction, replica: str | None = None) -> dict[Series, float]:
    """Return one replica's counters, or the sums over all."""
    if replica is None:
        rows = tx.all("SELECT name, labels, sum(value) FROM counters GROUP BY name, labels")
    else:
        rows = tx.all("SELECT name, labels, value FROM counters WHERE replica = ?", replica)
    return {(name, tuple(json.loads(labels))): value for name, labels, value in rows}


def remove(tx: Transaction, replica: str, series: Collection[Series]) -> dict[Series, float]:
    """Delete some of a replica's counters, and return their last values."""
    removed = {}
    for name, own in groupby(sorted(series), key=itemgetter(0)):
        sql = "DELETE FROM counters WHERE labels IN ({}) AND replica = ? AND name = ? RETURNING labels, value"
        for labels, value in tx.among(sql, [json.dumps(labels) for _, labels in own], replica, name):
            removed[name, tuple(json.loads(labels))] = value
    return removed
