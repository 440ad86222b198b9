"""The gauges, as they are read at every scrape."""

from collections.abc import Collection, Iterator
from heapq import nlargest
from itertools import chain

from .. import drift, guidelines
from ..budget import balance
from ..export import reliability as reliability_gauges
from ..export.snapshot import Snapshot, snapshot, with_departed
from ..metrics import Reading, operations
from ..patterns.gauges import CauseGauges
from ..settings import Settings
from ..store import Transaction
from ..store.tables import counters, replicas, steps
from ..store.tables.labels import label_text
from .admission import Admission
from .estimates import Estimates


class Gauges:
    def __init__(
        self,
        *,
        settings: Settings,
        replica: str,
        endpoints: Collection[str],
        admission: Admission,
        estimates: Estimates,
        causes: CauseGauges,
    ) -> None:
        self._settings, self._replica, self._endpoints = settings, replica, endpoints
        self._admission, self._estimates, self._causes = admission, estimates, causes

    def snapshot(self, tx: Transaction) -> Snapshot:
        """Read every series in one transaction, so that seen = scored + skipped + waiting at each scrape."""
        gauges = chain(
            self._operations(tx),
            self._sampling(),
            reliability_gauges.setting_readings(self._settings),
            self._estimates.readings(),
            self._causes.readings(),
            drift.readings(tx, probe_interval=self._settings.probe_interval, endpoints=self._endpoints),
            guidelines.readings(tx),
        )
        own = snapshot(counters.read(tx, self._replica), gauges)
        return with_departed(own, replicas.departed(tx, self._replica))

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
