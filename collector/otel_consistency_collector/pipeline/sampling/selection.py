"""Chooses the steps to replay from the runs that have just ended, and records the demand."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from ...store import Transaction
from ...store.tables import demand
from ...store.tables.demand import Demand, SiteDemand
from ...store.tables.runs import Run
from ...store.tables.steps import Step
from . import costly_runs, rare_sites
from .rates import Load, Sampler

SiteKey = tuple[str, str, str]  # The service, and the labels of agent and site.


class Selection:
    """One round's choice. `replayable` holds each run's new steps that could be replayed."""

    def __init__(
        self,
        tx: Transaction,
        sampler: Sampler,
        replayable: Mapping[Run, Sequence[Step]],
        site_of: Callable[[Step], tuple[str, str]],
    ) -> None:
        self._tx, self._replayable, self._limit = tx, replayable, sampler.terms.largest_share
        self._key: Callable[[Run, Step], SiteKey] = lambda run, step: (run.service, *site_of(step))
        services = {run.service for run in replayable}
        self._sites = {(s.service, s.agent, s.site): s for s in demand.of_sites(tx, services)}
        self._touched: set[SiteKey] = set()
        self._count_sites()
        self._load: Load = sampler.load(tx)  # With these runs still open, and their sites known.
        known = demand.of_services(tx)
        self._demands = {name: known.get(name) or Demand(name, tx.now, tx.now) for name in services}
        # For extra steps. The rate has left room for them, so a lucky draw of runs does not come off it.
        self._free = defaultdict(float, {name: share.free for name, share in self._load.shares.items()})

    def choose(self) -> dict[Run, list[Step]]:
        """Settle the runs' rates, and return their chosen steps in the order to replay them, weighed."""
        chosen = {run: self._by_run(run, steps) for run, steps in self._replayable.items()}
        for run, steps in self._replayable.items():
            if not run.sampled:
                chosen[run] = self._extra(run, steps)
        self._save(self._demands.values())
        return chosen

    def _count_sites(self) -> None:
        for run, steps in self._replayable.items():
            for step in steps if run.kept_rate else ():
                self._touched.add(key := self._key(run, step))
                site = self._sites.setdefault(key, SiteDemand(*key, self._tx.now))
                site.steps += 1 / run.kept_rate
                site.cost += step.cost / run.kept_rate
        self._save(())

    def _save(self, services: Collection[Demand]) -> None:
        demand.save(self._tx, services, [self._sites[key] for key in sorted(self._touched)])

    def _correction(self, run: Run) -> float:
        share = self._load.shares.get(run.service)
        return (share and share.correction) or 1

    def _by_run(self, run: Run, steps: Sequence[Step]) -> list[Step]:
        ended, correction = self._demands[run.service].ended, self._correction(run)
        cost = sum(step.cost for step in steps)
        part = costly_runs.part_of(run, [correction * step.cost for step in steps], self._limit)
        if part.share < 1 and not run.allowed:
            ended.costly += cost
            ended.costly_runs += correction * cost * part.share / (self._limit or 1)
        else:
            ended.cost += cost * part.share
        run.allowed += correction * cost * part.share
        if run.steps and not run.rate_is_final:
            ended.runs += 1
            ended.priced_runs += run.kept
            # A run that is scored in part is sampled more often, so that all steps have the same chance.
            share = self._load.shares.get(run.service)
            rate = share.rate / part.share if share and part.share else 0
            run.rate, run.rate_is_final = min(run.kept_rate, rate), True
        if not run.sampled:
            return []
        chosen = list(steps)
        # A run that seems to fit may yet be cut short, if it turns out to cost several times as much.
        if part.share < 1 or correction * cost > self._limit / 10:
            random.Random(f"{run.draw} {run.allowed}").shuffle(chosen)
        return self._take(run, chosen[: part.steps], weight=1 / (part.share or 1))

    def _extra(self, run: Run, steps: Sequence[Step]) -> list[Step]:
        share, chosen = self._load.shares.get(run.service), []
        short = {
            key
            for step in steps
            if share and (key := self._key(run, step))[1:] in share.funded.sites
            if self._sites[key].queued < rare_sites.TARGET
        }
        for step in steps:
            cost = self._correction(run) * step.cost
            fits = cost <= min(self._free[run.service], self._limit - run.queued)
            if fits and self._key(run, step) in short:
                chosen += self._take(run, [step], weight=0)
                self._free[run.service] -= cost
        return chosen

    def _take(self, run: Run, steps: list[Step], *, weight: float) -> list[Step]:
        for step in steps:
            step.weight = weight
            self._sites[self._key(run, step)].queued += 1
            self._demands[run.service].queued += step.cost
            run.queued += self._correction(run) * step.cost
        return steps
