"""The sampling rate that each service's share of the budget can pay for.

A rate rests on the average cost of a run, never on that of the run at hand, so short runs are not favoured.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ...budget import Terms
from ...settings import Settings
from ...store import Transaction
from ...store.tables import demand, queue, runs, steps
from ...store.tables.buckets import Spend
from ...store.tables.demand import Demand, RunCosts
from ...store.tables.queue import Backlog
from . import costly_runs, rare_sites
from .rare_sites import Funded
from .shares import Claim, allowances

# Runs an hour whose content is kept until they end, though the budget would not sample them. Extra steps come
# from these, and so do the costly runs that make up for being scored in part.
_SPARE_RUNS = 200
_NEWCOMER_WEIGHT = 0.25  # With which what is held back resists a service that has had little.


def with_spare_runs(rate: float, runs_per_hour: float) -> float:
    return rate + _SPARE_RUNS / max(runs_per_hour, 1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Share:
    """What one service may do."""

    rate: float  # The chance that a run which ends now is replayed.
    kept_rate: float  # The chance that one which starts now has its content kept.
    runs: float  # Of late, and open.
    correction: float | None  # None until a step has been scored.
    allowance: float  # What it may take of the budget from now on, for its backlog too.
    free: float  # The same beyond its backlog.
    per_day: float  # What it may spend in a steady flow.
    funded: Funded


@dataclass(frozen=True, slots=True)
class Load:
    """The services' shares and the work that waits, as of one round."""

    sample_rate: float  # For a service that has no share yet.
    shares: Mapping[str, Share] = field(default_factory=dict)
    backlogs: Mapping[str, Backlog] = field(default_factory=dict)
    open_runs: int = 0
    waiting_steps: int = 0

    @property
    def rate(self) -> float:
        """The chance that a run is replayed, over all services."""
        total = sum(share.runs for share in self.shares.values())
        return sum(s.rate * s.runs for s in self.shares.values()) / total if total else self.sample_rate

    def kept_rate(self, service: str) -> float:
        return self.shares[service].kept_rate if service in self.shares else self.sample_rate


@dataclass(frozen=True, slots=True, kw_only=True)
class _Traffic:
    """One service's runs, with their cost as it is really spent."""

    demand: Demand
    open_runs: float
    mean: RunCosts  # For one run.
    largest: float  # What a costly run is scored for.
    backlog: float
    had: float

    def cost_at(self, rate: float) -> float:
        """Return what a run costs on average, where that share of all steps is scored."""
        mean = self.mean
        return rate * mean.cost + min(rate * mean.costly, mean.costly_runs * self.largest)

    def rate_for(self, allowance: float, runs: float) -> float:
        """Return the rate at which that many runs cost the allowance."""
        mean, each = self.mean, allowance / runs if runs else math.inf
        if each >= self.cost_at(1) or not self.cost_at(1):
            return 1
        beyond_costly = (each - mean.costly_runs * self.largest) / mean.cost if mean.cost else 0
        return max(0, each / (mean.cost + mean.costly), beyond_costly)

    @property
    def runs_per_hour(self) -> float:
        return self.demand.ended.runs / self.demand.days / 24 if self.demand.is_steady else 0


class Sampler:
    """Works out the shares. `reserved` says what the steps that this process is replaying hold."""

    def __init__(self, settings: Settings, reserved: Callable[[], Spend] = Spend) -> None:
        self.terms = Terms(settings)
        self._settings, self._reserved = settings, reserved

    def load(self, tx: Transaction) -> Load:
        settings, corrections, backlogs = self._settings, demand.corrections(tx), queue.backlogs(tx)
        whole = costly_runs.WHOLE * self.terms.largest_share
        open_runs = runs.count_open(tx, costly_from=whole / max([1, *corrections.values()]))
        demands = demand.of_services(tx)
        traffic = {
            service: self._traffic(
                demands.get(service) or Demand(service, tx.now, tx.now),
                open_runs.new.get(service, RunCosts()),
                backlogs.get(service, Backlog()),
                corrections.get(service, 1),
            )
            for service in demands.keys() | open_runs.new.keys() | backlogs.keys()
        }
        shares = self._shares(tx, traffic, corrections)
        return Load(settings.sample_rate, shares, backlogs, open_runs.total, steps.waiting(tx)[0])

    def _traffic(self, lately: Demand, still_open: RunCosts, backlog: Backlog, correction: float) -> _Traffic:
        known = lately.ended + still_open
        each = 1 / known.priced_runs if known.priced_runs else 0
        return _Traffic(
            demand=lately,
            open_runs=still_open.runs,
            mean=RunCosts(
                cost=correction * known.cost * each,
                costly=correction * known.costly * each,
                costly_runs=known.costly_runs * each,
            ),
            largest=self.terms.largest_share,
            backlog=correction * backlog.cost,
            had=correction * max(0, lately.queued - backlog.cost),
        )

    def _shares(
        self, tx: Transaction, traffic: Mapping[str, _Traffic], corrections: Mapping[str, float]
    ) -> dict[str, Share]:
        most = self._settings.sample_rate if self.terms.capacity else 0
        weights = [self._settings.budget_shares.get(service, 1) for service in traffic]
        promised = sum(each.backlog for each in traffic.values())
        supply = self.terms.supply(tx, reserved=self._reserved(), promised=promised)
        now, steadily = [], []
        for each, weight in zip(traffic.values(), weights, strict=True):
            now.append(Claim(each.backlog + each.open_runs * each.cost_at(most), weight, each.had))
            steadily.append(Claim(each.runs_per_hour * each.cost_at(most), weight))
        held_back = Claim(supply.held_back, _NEWCOMER_WEIGHT * max(weights, default=1))
        stocks, flows = (
            allowances(supply.level, [*now, held_back])[:-1],
            allowances(supply.per_hour, steadily),
        )

        rates = {}
        for (service, each), stock, flow in zip(traffic.items(), stocks, flows, strict=True):
            # A burst is thinned evenly, since all of its runs are open at once.
            in_a_burst = each.rate_for(stock - each.backlog, max(each.open_runs, 1))
            rates[service] = min(most, in_a_burst, each.rate_for(flow, each.runs_per_hour))
        sites = defaultdict(list)
        for site in demand.of_sites(tx, [service for service, rate in rates.items() if 0 < rate < most]):
            sites[site.service].append(site)

        shares = {}
        for (service, each), stock, flow in zip(traffic.items(), stocks, flows, strict=True):
            rate, so_far = rates[service], each.demand.ended.runs + each.open_runs
            kept_rate = min(most, with_spare_runs(rate, each.runs_per_hour or so_far))
            funded = rare_sites.fund(sites[service], days=each.demand.days, rate=rate, kept_rate=kept_rate)
            shares[service] = Share(
                rate=rate * (1 - funded.share),
                kept_rate=kept_rate,
                runs=so_far,
                correction=corrections.get(service),
                allowance=stock,
                free=stock - each.backlog,
                per_day=24 * flow,
                funded=funded,
            )
        return shares
