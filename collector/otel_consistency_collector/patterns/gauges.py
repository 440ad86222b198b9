"""The breakdowns of the flip rate, as gauges with a bounded number of series."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest

from ..export.reliability import figure_readings
from ..metrics import Reading
from ..metrics import causes as metrics
from ..model import Mode
from ..store import Store, Transaction
from ..store.queries import patterns as queries
from ..store.queries.patterns import ScoredStep
from ..store.tables.labels import label_text
from .causes import Cause, cause_among
from .listing import Scope

ALL_SITES = "All"  # As Grafana says it, and so a link from such a row names no site.
MOST_SITES = 5  # Of an agent: those with the most flips.
_OLDEST_SECONDS = 900  # Older readings are left out.


class CauseGauges:
    """They take too long to make at a scrape."""

    def __init__(self, store: Store, window_seconds: float) -> None:
        self._store, self._window = store, window_seconds
        self._readings: list[Reading] = []
        self._made = 0.0

    async def renew(self, agents: Iterable[tuple[str, str]]) -> None:
        made = [await self._store.reading(self._of_agent, *owner) for owner in list(agents)]
        self._readings, self._made = [each for readings in made for each in readings], time.monotonic()

    def readings(self) -> list[Reading]:
        return self._readings if time.monotonic() - self._made <= _OLDEST_SECONDS else []

    def _of_agent(self, tx: Transaction, service: str, agent: str) -> list[Reading]:
        names = Scope().at(service, agent).names
        steps = queries.scored_steps(tx, names, Mode.FAITHFUL, tx.now - self._window)
        by_site: dict[str, list[ScoredStep]] = defaultdict(list)
        for step in steps:
            by_site[label_text(step.site)].append(step)
        worst = nlargest(MOST_SITES, by_site, key=lambda site: sum(step.sure_flips for step in by_site[site]))
        chosen = {site: by_site[site] for site in worst} | ({ALL_SITES: steps} if len(by_site) > 1 else {})
        owner = label_text(service), label_text(agent)
        return [
            reading
            for site, own in chosen.items()
            for reading in _readings((*owner, site), cause_among(tx, own), least=1 if site == worst[0] else 2)
        ]


def _readings(place: tuple[str, str, str], cause: Cause, least: int) -> Iterator[Reading]:
    """A breakdown needs `least` releases. Lone ones are worth their series at one site alone."""
    for breakdown in cause.breakdowns:
        # Two long names may share a label, and a series must not be there twice.
        rows = {label_text(row.value): row for row in breakdown.rows}
        for value, row in rows.items() if len(rows) >= least else ():
            labels = *place, breakdown.by.value, value
            yield from figure_readings(metrics.FLIP, row.sure_flip_rate, *labels)
            yield Reading(metrics.STEPS, labels, row.steps)
