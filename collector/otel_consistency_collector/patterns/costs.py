"""What each pattern costs in Pass^k."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan

from ..estimate import Figure
from ..estimate.figures import site_costs
from ..estimate.flips import agreement
from ..model import RunRecord, StepRecord
from ..settings import ReliabilitySettings
from ..store import Transaction
from ..store.queries import patterns as queries
from ..store.queries import records
from ..store.queries.patterns import Flip
from .listing import Pattern

_MOST_ESTIMATES = 30


@dataclass(frozen=True, slots=True)
class Cost:
    k: int
    runs_at_risk: float  # The chance that k runs of a task part at the pattern. It can't cost more than that.
    gain: Figure | None  # The estimated Pass^k won if it never flipped. It needs tasks that ran twice.


@dataclass(frozen=True, slots=True)
class Costs:
    by_pattern: dict[str, Cost] = field(default_factory=dict)
    size: int = 0  # The runs and steps behind them.


def costs(tx: Transaction, settings: ReliabilitySettings) -> Costs:
    """Over the reliability window, at the largest reported k that the candidates allow."""
    since = tx.now - settings.reliability_window_seconds
    found = [_of_agent(tx, settings, *owner, since) for owner in queries.agents(tx)]
    return Costs(dict(ChainMap(*(each.by_pattern for each in found))), sum(each.size for each in found))


def _of_agent(
    tx: Transaction, settings: ReliabilitySettings, service: str, agent: str, since: float
) -> Costs:
    if not (flips := queries.flips(tx, service, agent, since)):
        return Costs()
    # The estimator learns each site's harm, and patterns stand in for sites. A step has only one.
    leaders = {
        flip.score: flip.pattern for flip in sorted(flips, key=lambda flip: (flip.share, flip.pattern))
    }
    runs = records.of_agent(tx, service, agent, since, leaders)
    candidates = max(flip.classes.count(" ") + 1 for flip in flips)
    k = max((k for k in settings.reported_ks if 2 <= k <= candidates), default=2)
    gains = _gains(runs, k, flips, leaders)
    total = sum(1 / run.rate for run in runs if run.scored)
    by_pattern = {
        pattern: Cost(k, min(1.0, at_risk / total), gains.get(pattern))
        for pattern, at_risk in _runs_at_risk(flips, k).items()
        if total
    }
    return Costs(by_pattern, sum(1 + len(run.scored) for run in runs))


def by_cost(patterns: Sequence[Pattern], found: Mapping[str, Cost]) -> list[Pattern]:
    """The costliest first: by the estimate where there is one, then by the runs at risk."""

    def rank(pattern: Pattern) -> tuple[float, float]:
        cost = found.get(pattern.id)
        return (cost.gain.value if cost.gain else 0, cost.runs_at_risk) if cost else (0, 0)

    return sorted(patterns, key=rank, reverse=True)


def _gains(
    runs: Sequence[RunRecord], k: int, flips: Sequence[Flip], leaders: Mapping[int, str]
) -> dict[str, Figure]:
    """A leading pattern's gain is shared out among all the patterns of the steps that it leads."""
    led: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for flip in flips:
        led[leaders[flip.score]][flip.pattern] += flip.share * flip.weight / flip.rate
    gains: dict[str, Figure] = {}
    for cost in site_costs(runs, k, _MOST_ESTIMATES) or ():
        total, gain = sum(led[cost.site].values()), cost.gain
        for pattern, amount in led[cost.site].items():
            part, was = amount / (total or 1), gains.get(pattern, Figure(0, 0, 0, 0))
            low, high = was.low + part * gain.low, min(1.0, was.high + part * gain.high)
            gains[pattern] = Figure(was.value + part * gain.value, low, high, gain.tasks)
    return gains


def _runs_at_risk(flips: Sequence[Flip], k: int) -> dict[str, float]:
    """Weighted numbers of runs. A step that stands for several counts as that many like it."""
    survival: dict[tuple[str, int, float], float] = defaultdict(lambda: 1.0)
    for flip in flips:
        sizes = Counter(flip.classes.split())
        chance = agreement(StepRecord("", sizes.total(), flip.live_matches, tuple(sizes.values())), k)
        if not isnan(chance):
            survival[flip.pattern, flip.run, flip.rate] *= chance**flip.weight
    at_risk: dict[str, float] = defaultdict(float)
    for (pattern, _, rate), chance in survival.items():
        at_risk[pattern] += (1 - chance) / rate
    return at_risk
