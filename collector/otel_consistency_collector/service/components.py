"""Builds the long-lived components for `serve`, and for the commands that work on its store.

Only the service, the commands and the demo hold `Components`. All other code is given the ones it needs.
"""

import math
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from uuid import uuid4

from ..budget import Budget, StoredBucket, as_served
from ..drift import Schedule
from ..guidelines import Generator, Matcher, Verifier, matcher_for
from ..judge import Judge, StoredExamResults
from ..model import Unavailable
from ..outlook import StoredOutlook
from ..patterns import Filer
from ..replay import Replayer
from ..settings import Settings
from ..store import Store, open_store
from ..store.maintenance import LabelExpiry, Retention
from ..store.tables.counters import CounterBuffer
from ..store.tables.labels import Labels
from .admission import Admission


@dataclass(frozen=True, kw_only=True)
class Components:
    settings: Settings
    store: Store
    meter: CounterBuffer
    labels: Labels
    replayer: Replayer
    judge: Judge
    process: str  # Names this process in its leases.

    def bucket(self, purpose: str) -> StoredBucket:
        return StoredBucket(
            self.store, self.settings, purpose=purpose, labels=self.labels, replica=self.meter.replica
        )

    @cached_property
    def admission(self) -> Admission:
        budget = Budget(self.bucket("steps"), wait_seconds=math.inf, most_awaited=2)
        return Admission(
            store=self.store,
            settings=self.settings,
            labels=self.labels,
            replica=self.meter.replica,
            replayer=self.replayer,
            budget=budget,
        )

    @cached_property
    def outlook(self) -> StoredOutlook:
        return StoredOutlook(self.store, self.settings, self.replayer)

    @property
    def filer(self) -> Filer:
        return Filer(self.store, self.judge.workers, self.settings.flag_below)

    @cached_property
    def retention(self) -> Retention:
        return Retention(
            self.store, self.settings, labels=self.labels, process=self.process, replica=self.meter.replica
        )

    @cached_property
    def label_expiry(self) -> LabelExpiry:
        return LabelExpiry(self.store, self.settings, labels=self.labels, replica=self.meter.replica)

    @cached_property
    def watch(self) -> Schedule:
        return Schedule(
            store=self.store,
            settings=self.settings,
            replayer=self.replayer,
            bucket=self.bucket("probes"),
            comparer=self.judge.workers.comparer_for_threads(),
            labels=self.labels,
            process=self.process,
        )

    @cached_property
    def matcher(self) -> Matcher:
        return matcher_for(self.settings, self.replayer, self.bucket("guidelines"))

    @property
    def generator(self) -> Generator:
        return Generator(
            store=self.store,
            settings=self.settings,
            replayer=self.replayer,
            bucket=self.bucket("guidelines"),
            matcher=self.matcher,
            meter=self.meter,
        )

    @property
    def verifier(self) -> Verifier:
        return Verifier(
            store=self.store,
            settings=self.settings,
            replayer=self.replayer,
            judge=self.judge,
            bucket=self.bucket("guidelines"),
            matcher=self.matcher,
            meter=self.meter,
        )


@asynccontextmanager
async def open_components(settings: Settings, *, create: bool = False) -> AsyncIterator[Components]:
    """Open the components. Without `create`, join an existing store and, by default, `serve`'s budget."""
    async with AsyncExitStack() as stack:
        store = open_store(settings, create=create)
        stack.callback(store.close)
        if not create:
            settings = await store.reading(as_served, settings)
        meter = CounterBuffer(store.replica_label(settings.replica))
        stack.callback(_last_flush, meter, store)
        replayer = await stack.enter_async_context(Replayer(settings, meter))
        process = uuid4().hex
        exam_results = StoredExamResults(store, process)
        judge = Judge(settings, meter, replayer=replayer, exam_results=exam_results, processes=True)
        stack.push_async_callback(judge.close)
        labels = Labels(settings.max_label_values)
        yield Components(
            settings=settings,
            store=store,
            meter=meter,
            labels=labels,
            replayer=replayer,
            judge=judge,
            process=process,
        )


def _last_flush(meter: CounterBuffer, store: Store) -> None:
    with suppress(Unavailable):
        meter.flush(store)
