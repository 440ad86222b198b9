"""The gauges: most are read at every scrape, and the estimates are made every few seconds."""

import asyncio
import time
from collections.abc import Collection, Iterator
from heapq import nlargest

from .. import drift, guidelines
from ..budget import balance
from ..estimate import reliability
from ..export import reliability as reliability_gauges
from ..export.snapshot import Snapshot, snapshot
from ..metrics import Reading, operations
from ..settings import Settings
from ..store import Store, Transaction
from ..store.queries import records
from ..store.tables import counters, steps
from ..store.tables.labels import Labels, label_text
from .admission import Admission

OLDEST_ESTIMATE = 30  # Seconds. An older one is left out.


class Gauges:
    def __init__(
        self,
        *,
        store: Store,
        settings: Settings,
        labels: Labels,
        replica: str,
        endpoints: Collection[str],
        admission: Admission,
    ) -> None:
        self._store, self._settings, self._labels = store, settings, labels
        self._replica, self._endpoints = replica, endpoints
        self._admission = admission
        self._estimates: list[Reading] = []
        self._estimated_at = 0.0

    async def estimate(self) -> None:
        self._estimates = await asyncio.to_thread(lambda: list(self._estimate()))
        self._estimated_at = time.monotonic()

    def _estimate(self) -> Iterator[Reading]:
        settings, store = self._settings, self._store
        with store.read() as tx:
            since = tx.now - settings.reliability_window_seconds
            agents = records.agents(tx, since)
        with store.write() as tx:
            labels = {owner: self._labels.agent(tx, *owner) for owner in agents}
        # Figures of several agents can't share a series, so those past the limit of label values have none.
        named = {label: owner for owner, label in labels.items() if label == tuple(map(label_text, owner))}
        for (service, agent), owner in named.items():
            with store.read() as tx:
                runs = records.of_agent(tx, *owner, since)
            report = reliability(runs, settings.reported_ks, target=settings.completion_target)
            yield from reliability_gauges.readings(service, agent, report)
            yield from guidelines.trial_readings(service, agent, runs, settings)

    def snapshot(self, tx: Transaction) -> Snapshot:
        """Read every series in one transaction, so that seen = scored + skipped + waiting at each scrape."""
        fresh = time.monotonic() - self._estimated_at <= OLDEST_ESTIMATE
        gauges = [
            *self._operations(tx),
            *self._sampling(),
            *reliability_gauges.setting_readings(self._settings),
            *(self._estimates if fresh else ()),
            *drift.readings(tx, probe_interval=self._settings.probe_interval, endpoints=self._endpoints),
            *guidelines.readings(tx),
        ]
        return snapshot(counters.read(tx, self._replica), gauges)

    def _sampling(self) -> Iterator[Reading]:
        shares = self._admission.load.shares
        for service in nlargest(self._settings.max_label_values, shares, key=lambda name: shares[name].runs):
            yield Reading(operations.SERVICE_SAMPLING, (label_text(service),), shares[service].rate)

    def _operations(self, tx: Transaction) -> Iterator[Reading]:
        settings, load = self._settings, self._admission.load
        waiting, oldest = steps.waiting(tx)
        budget = balance(tx, settings)
        values = {
            operations.QUEUE_DEPTH: waiting,
            operations.QUEUE_OLDEST: oldest,
            operations.OPEN_RUNS: load.open_runs,
            operations.SAMPLING: load.rate,
            operations.BUDGET_RATE: budget.tokens_per_hour,
            operations.BUDGET_LEVEL: budget.tokens,
            operations.SPEND_LIMIT: settings.spend_per_day,
            operations.SPEND_LEFT: budget.money,
            operations.STORE_SIZE: tx.size(),
            operations.ENDPOINTS: len(self._endpoints),
        }
        return (Reading(metric, (), value) for metric, value in values.items() if value is not None)
