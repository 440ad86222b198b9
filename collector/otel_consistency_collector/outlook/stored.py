"""What a store knows that a forecast needs."""

import time
from dataclasses import dataclass, replace
from functools import partial

from ..replay import Replayer
from ..reports.terminal import duration
from ..settings import Settings
from ..store import Store, Transaction
from ..store.queries import status
from ..store.tables import demand, probes, steps
from ..store.tables.messages import Parsed
from ..store.tables.probes import WatchState
from .site_alerts import SiteTraffic
from .statements import DAY, Statement, statements
from .step_costs import Sample, StepCosts

STEPS_READ = 500

_STEPS_PRICED = 40  # Evenly spread, since a run's requests grow.
_KEPT_FOR = 100  # Times as long as it took to make.
_SHORTEST_WINDOW = 30  # Seconds. Less traffic than that gives no rate at all.
_ROUGH_WINDOW = 3600


@dataclass(frozen=True, slots=True)
class Stored:
    sites: SiteTraffic
    watches: list[WatchState]
    without_n: set[str]  # The services whose steps have cost several times what was expected.

    @staticmethod
    def read(tx: Transaction, k: int) -> "Stored":
        services, corrections = demand.of_services(tx), demand.corrections(tx)
        sites = [
            replace(site, cost=site.cost * corrections.get(site.service, 1))
            for site in demand.of_sites(tx, services)
        ]
        return Stored(
            SiteTraffic(sites, {name: each.ended.runs for name, each in services.items()}),
            probes.states(tx),
            {service for service, correction in corrections.items() if correction > (k + 1) / 2},
        )


def daily(count: int, seconds: float | None) -> tuple[float | None, str]:
    """Return the steps a day, if that many in so many seconds show it, and a caveat."""
    if not seconds or seconds < _SHORTEST_WINDOW:
        return None, ""
    return count / seconds * DAY, f", going by {'only ' * (seconds < _ROUGH_WINDOW)}{duration(seconds)}"


class StoredOutlook:
    """The forecast for a store's own traffic. It is kept for a while, since it reads requests."""

    def __init__(self, store: Store, settings: Settings, replayer: Replayer) -> None:
        self._make = partial(store.reading, _of_store, settings, replayer)
        self._latest: list[Statement] = []
        self._stale_at = 0.0

    async def get(self) -> list[Statement]:
        if (began := time.monotonic()) >= self._stale_at:
            self._latest, is_priced = await self._make()
            # Loading code makes the first one slow, and the first steps must show at once.
            took = time.monotonic() - began if is_priced else 0
            self._stale_at = began + min(_KEPT_FOR * took, 300)
        return self._latest


def _of_store(tx: Transaction, settings: Settings, replayer: Replayer) -> tuple[list[Statement], bool]:
    """Forecast from the day up to the last step, and say whether any step could be priced."""
    arrivals, stored = status.arrivals(tx, DAY), Stored.read(tx, settings.k)
    if arrivals is None:
        return statements(settings, None), False
    messages: Parsed = {}
    samples, unreplayable = [], 0
    latest = status.latest_steps(tx, arrivals.last - DAY, STEPS_READ)
    for step in latest[:: len(latest) // _STEPS_PRICED + 1]:
        if content := steps.content(tx, step, messages):
            samples.append(Sample(step.service, content.request, step.output_tokens, content.decision))
        else:
            unreplayable += bool(step.skip)
    costs = StepCosts.of(
        samples, settings, replayer, steps=len(samples) + unreplayable, without_n=stored.without_n
    )
    per_day, basis = daily(arrivals.steps, arrivals.seconds)
    said = statements(
        settings, costs, steps_per_day=per_day, basis=basis, sites=stored.sites, running=stored.watches
    )
    return said, costs is not None
