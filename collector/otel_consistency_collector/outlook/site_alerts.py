"""Which sites get enough scored steps to alert, by the sampler's own rules."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..pipeline.sampling import rare_sites, rates
from ..pipeline.sampling.shares import Claim, allowances
from ..settings import Settings
from ..store.tables.demand import SiteDemand


@dataclass(frozen=True, slots=True)
class SiteTraffic:
    """Sums over the same while, of any length."""

    sites: Sequence[SiteDemand]
    runs: dict[str, float]  # By service.

    def a_day(self, steps: float) -> "SiteTraffic":
        """Return the same mix, at that many steps a day."""
        scale = steps / (sum(site.steps for site in self.sites) or 1)
        return SiteTraffic(
            [replace(site, steps=site.steps * scale, cost=site.cost * scale) for site in self.sites],
            {service: runs * scale for service, runs in self.runs.items()},
        )


def short_sites(day: SiteTraffic, rate: float, settings: Settings) -> list[SiteDemand]:
    """List the sites that can't alert where the budget pays for `rate` of all steps, the busiest first."""
    by_service: dict[str, list[SiteDemand]] = defaultdict(list)
    for site in day.sites:
        by_service[site.service].append(site)
    most, costs = settings.sample_rate, [sum(site.cost for site in own) for own in by_service.values()]
    claims = [
        Claim(most * cost, settings.budget_shares.get(service, 1))
        for service, cost in zip(by_service, costs, strict=True)
    ]
    short = []
    shares = allowances(rate * sum(costs), claims)
    for (service, own), cost, allowed in zip(by_service.items(), costs, shares, strict=True):
        own_rate = min(most, allowed / cost) if cost else most
        kept_rate = min(most, rates.with_spare_runs(own_rate, day.runs.get(service, 0) / 24))
        funded = rare_sites.fund(own, days=1, rate=own_rate, kept_rate=kept_rate)
        short += [
            site
            for site in own
            if (site.agent, site.site) not in funded.sites
            and own_rate * (1 - funded.share) * site.steps < rare_sites.ENOUGH_TO_ALERT
        ]
    return sorted(short, key=lambda site: -site.steps)


def rate_to_mend(day: SiteTraffic, rate: float, settings: Settings) -> float:
    """Return a rate at which every site that has the traffic can alert."""
    hopeless = len(short_sites(day, settings.sample_rate, settings))
    while rate < settings.sample_rate and len(short_sites(day, rate, settings)) > hopeless:
        rate = max(1.2 * rate, 1e-6)
    return min(rate, settings.sample_rate)
