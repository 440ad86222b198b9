"""What replaying the traffic has lately cost, from which the sampling rate is set."""

import math
from dataclasses import astuple, dataclass, replace
from typing import Self

from ..engines.base import Transaction

_HOUR = 3600
_MEMORY = 24 * _HOUR  # Long enough that the rate does not follow the hour or the time of day.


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
        """The rate of runs. It is 0 in the first hour, when a burst can't be told from a steady flow."""
        age = self.at - self.since
        return self.runs / (-math.expm1(-age / _MEMORY) * _MEMORY / _HOUR) if age >= _HOUR else 0


def cost_correction(tx: Transaction) -> float:
    """Return the tokens spent for each token expected, lately."""
    return float(tx.value("SELECT spent / expected FROM calibration"))


def calibrate(tx: Transaction, expected: float, spent: float) -> None:
    tx.execute(
        "UPDATE calibration SET expected = expected * 0.99 + ?, spent = spent * 0.99 + ?", expected, spent
    )
