"""What replaying each service's traffic would lately have cost, from which its sampling rate is set.

All sums fade, so that they come to about a day's worth. Costs are as expected on arrival, in the unit of
`Terms.cost`; a service's `corrections` turn them into what is really spent.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass, field, fields

from ..engines.base import Transaction

LOCK = "demand"

_HOUR = 3600
_MEMORY = 24 * _HOUR  # Long enough that the rate does not follow the hour or the time of day.
_FORGOTTEN_AFTER = 7 * _MEMORY


@dataclass(slots=True)
class RunCosts:
    """Sums over runs."""

    runs: float = 0
    priced_runs: float = 0  # Those whose content was kept, so that their cost is known.
    cost: float = 0  # Of those that can be scored whole.
    costly: float = 0  # Of the others.
    costly_runs: float = 0

    def __add__(self, other: "RunCosts") -> "RunCosts":
        return RunCosts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(slots=True)
class Demand:
    """One service's runs that have ended."""

    service: str
    since: float
    at: float
    ended: RunCosts = field(default_factory=RunCosts)
    queued: float = 0  # The cost of what was queued for replay.

    @property
    def is_steady(self) -> bool:
        """In the first hour a burst can't be told from a steady flow."""
        return self.at - self.since >= _HOUR

    @property
    def days(self) -> float:
        """How many days' traffic the sums hold. A first burst counts as one."""
        return -math.expm1((self.since - self.at) / _MEMORY) if self.is_steady else 1


@dataclass(slots=True)
class SiteDemand:
    service: str
    agent: str  # This and the site are the values of their labels, which are bounded.
    site: str
    at: float
    steps: float = 0  # Of all runs, sampled or not.
    cost: float = 0
    queued: float = 0  # Steps that were queued for replay.


def of_services(tx: Transaction) -> dict[str, Demand]:
    found = {}
    for service, since, at, *sums in tx.all("SELECT * FROM service_demand"):
        *ended, queued = _faded(sums, at, tx.now)
        found[service] = Demand(service, min(since, tx.now), tx.now, RunCosts(*ended), queued)
    return found


def of_sites(tx: Transaction, services: Collection[str]) -> list[SiteDemand]:
    rows = tx.among("SELECT * FROM site_demand WHERE service IN ({})", services)
    return [
        SiteDemand(service, agent, site, tx.now, *_faded(sums, at, tx.now))
        for service, agent, site, at, *sums in rows
    ]


def _faded(sums: Iterable[float], at: float, now: float) -> list[float]:
    fade = math.exp(-max(0, now - at) / _MEMORY)
    return [value * fade for value in sums]


def save(tx: Transaction, services: Collection[Demand], sites: Collection[SiteDemand]) -> None:
    """Write these, and forget what has been idle for long. The caller holds `LOCK`."""
    idle = tx.now - _FORGOTTEN_AFTER
    tx.execute(
        "DELETE FROM service_costs WHERE service IN (SELECT service FROM service_demand WHERE at < ?)", idle
    )
    for table in ("service_demand", "site_demand"):
        tx.execute(f"DELETE FROM {table} WHERE at < ?", idle)
    values = ["since", "at", *(each.name for each in fields(RunCosts)), "queued"]
    rows = [(each.service, each.since, each.at, *astuple(each.ended), each.queued) for each in services]
    tx.many(_upsert("service_demand", ["service"], values), rows)
    keys, values = ["service", "agent", "site"], ["at", "steps", "cost", "queued"]
    tx.many(_upsert("site_demand", keys, values), list(map(astuple, sites)))


def _upsert(table: str, keys: list[str], values: list[str]) -> str:
    return (
        f"INSERT INTO {table} VALUES ({','.join('?' * len(keys + values))}) ON CONFLICT ({', '.join(keys)}) "
        f"DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in values)}"
    )


def corrections(tx: Transaction) -> dict[str, float]:
    """Return what each service has lately spent for each unit expected. It is k where `n` is not honoured."""
    return dict(
        tx.all("SELECT service, spent / expected FROM service_costs WHERE expected > 0 AND spent > 0")
    )


def calibrate(tx: Transaction, service: str, expected: float, spent: float) -> None:
    tx.execute(
        "INSERT INTO service_costs VALUES (?, ?, ?) ON CONFLICT (service) DO UPDATE SET "
        "expected = service_costs.expected * 0.98 + excluded.expected, "
        "spent = service_costs.spent * 0.98 + excluded.spent",
        *(service, expected, spent),
    )
