"""Extra steps for sites that sampling by run would leave with too few to alert.

They come from runs that were not sampled, so they count for their site alone, and never for the agent.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ...store.tables.demand import SiteDemand
from ...store.tables.labels import OTHER

ENOUGH_TO_ALERT = 15  # Scored steps a day. The site alerts want 100 in a week, and 30 in three days.
TARGET = 18  # Leaves room for chance, and for replays that fail.
LARGEST_SHARE = 0.5  # Of a service's budget.


class Funded(NamedTuple):
    sites: frozenset[tuple[str, str]] = frozenset()  # Agent and site.
    share: float = 0  # Of the service's budget, which sampling by run must leave.


def fund(sites: Sequence[SiteDemand], *, days: float, rate: float, kept_rate: float) -> Funded:
    """Choose the sites to top up, where the budget pays for `rate` of all steps.

    A site that stays short gains nothing, so those that are cheapest to bring to the target come first.
    """
    budget = rate * sum(site.cost for site in sites)

    def shortfall(site: SiteDemand, share: float) -> float:
        wanted = min(TARGET * days, kept_rate * site.steps)
        return max(0, wanted - rate * (1 - share) * site.steps) * site.cost / site.steps

    def spent(funded: Sequence[SiteDemand], share: float) -> float:
        return sum(shortfall(site, share) for site in funded) / budget

    if not budget:
        return Funded()
    reachable = [s for s in sites if kept_rate * s.steps >= ENOUGH_TO_ALERT * days and s.site != OTHER]
    funded, taken = [], 0.0
    for site in sorted(reachable, key=lambda site: shortfall(site, LARGEST_SHARE)):
        taken += spent([site], LARGEST_SHARE)
        if taken > LARGEST_SHARE:
            break
        funded.append(site)
    share = LARGEST_SHARE
    for _ in range(8):  # What the extra steps leave raises the rate, and so fewer are needed.
        share = spent(funded, share)
    return Funded(frozenset((site.agent, site.site) for site in funded), share)
