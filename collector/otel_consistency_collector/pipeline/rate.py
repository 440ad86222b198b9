"""The sampling rate that the budget can pay for.

It rests on the average cost of a run, never on the cost of the run at hand, so short runs are not favoured.
"""

import math
from dataclasses import astuple, dataclass, replace
from typing import Self

from ..budget import TokenBucket
from ..store import Transaction

_HOUR = 3600
_MEMORY = 24 * _HOUR  # Long enough that the rate does not follow the hour or the time of day.
_SPENDING_WHEN_EMPTY = 0.6  # Of the inflow. It leaves the probes their share, and lets the bucket refill.


@dataclass(frozen=True, slots=True)
class Demand:
    """Sums over ended runs, in which older runs count for less."""

    since: float
    at: float
    runs: float = 0
    priced_runs: float = 0  # Those that were sampled on arrival, so that their cost is known.
    cost: float = 0

    @classmethod
    def read(cls, tx: Transaction) -> Self:
        row = tx.one("SELECT since, at, runs, priced_runs, cost FROM demand")
        return cls(*row)._at(tx.now) if row else cls(tx.now, tx.now)

    def _at(self, now: float) -> Self:
        fade = math.exp(-max(0, now - self.at) / _MEMORY)
        return replace(
            self, at=now, runs=self.runs * fade, priced_runs=self.priced_runs * fade, cost=self.cost * fade
        )

    def plus(self, runs: float, priced_runs: float, cost: float) -> Self:
        return replace(
            self, runs=self.runs + runs, priced_runs=self.priced_runs + priced_runs, cost=self.cost + cost
        )

    def save(self, tx: Transaction) -> None:
        tx.execute("DELETE FROM demand")
        tx.execute("INSERT INTO demand VALUES (?, ?, ?, ?, ?)", *astuple(self))

    @property
    def runs_per_hour(self) -> float:
        """0 in the first hour, when a burst can't be told from a steady flow."""
        age = self.at - self.since
        return self.runs / (-math.expm1(-age / _MEMORY) * _MEMORY / _HOUR) if age >= _HOUR else 0


def affordable_rate(
    demand: Demand, open_runs: float, run_cost: float, free: float, bucket: TokenBucket
) -> float:
    """`free` is what the bucket holds beyond the replays that are already queued."""
    if run_cost <= 0:
        return 1
    if free <= 0:
        return 0
    # A burst is thinned evenly, since all of its runs are open at once.
    in_a_burst = free / (max(open_runs, 1) * run_cost)
    # A steady flow is paid from the inflow, and from more of it the fuller the bucket is.
    supply = bucket.per_hour * (_SPENDING_WHEN_EMPTY + free / bucket.capacity)
    steadily = supply / (demand.runs_per_hour * run_cost) if demand.runs_per_hour else 1
    return min(1, in_a_burst, steadily)


def cost_correction(tx: Transaction) -> float:
    """Tokens spent for each token expected, lately."""
    return float(tx.value("SELECT spent / expected FROM calibration"))


def calibrate(tx: Transaction, expected: float, spent: float) -> None:
    tx.execute(
        "UPDATE calibration SET expected = expected * 0.99 + ?, spent = spent * 0.99 + ?", expected, spent
    )
