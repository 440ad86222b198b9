"""The way from an accepted batch to the replay queue."""

import asyncio
import logging

from ..budget import Budget
from ..ingest import Reader
from ..ingest.reader import Rejection
from ..metrics.operations import SPANS_REJECTED
from ..model import Batch, Mode, Request, Unavailable
from ..pipeline import Intake, RunCloser
from ..pipeline.run_closer import RUNS_PER_ROUND, Load
from ..replay import Replayer
from ..settings import Settings
from ..store import Store
from ..store.tables.counters import CounterBuffer
from ..store.tables.labels import Labels

_log = logging.getLogger(__name__)


class Admission:
    def __init__(
        self,
        *,
        store: Store,
        settings: Settings,
        labels: Labels,
        meter: CounterBuffer,
        replayer: Replayer,
        budget: Budget,
    ) -> None:
        self._store, self._settings, self._meter, self._replayer = store, settings, meter, replayer
        self.budget, replica = budget, meter.replica  # The budget is for the steps that it admits.
        self._intake = Intake(settings, Reader(settings), labels, self._price, replica)
        self._settler = RunCloser(settings, labels, self._route, replica, lambda: self.budget.reserved)
        with store.read() as tx:
            self.load: Load = self._settler.load(tx)

    def accept(self, batch: Batch) -> None:
        """Returns once the batch is durable."""
        settings, load = self._settings, self.load
        if load.open_runs >= settings.max_open_runs:
            raise Unavailable(f"{load.open_runs} runs are open. Raise max_open_runs, or lower run_idle.")
        if load.waiting_steps >= settings.max_queue:
            raise Unavailable(
                f"{load.waiting_steps} steps are waiting. Check the endpoint, or raise max_queue."
            )
        self._take(batch)

    def _take(self, batch: Batch) -> None:
        """A span that trips a fault of ours is found by halving, so that it costs no other span."""
        try:
            with self._store.write() as tx:
                self._intake.take(tx, batch, self.load.rate)
        except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
            seen, fragments = batch.observations, batch.fragments
            if max(len(seen), len(fragments)) > 1:
                self._take(Batch(seen[: len(seen) // 2], fragments[: len(fragments) // 2]))
                self._take(Batch(seen[len(seen) // 2 :], fragments[len(fragments) // 2 :]))
            else:
                _log.exception("A span could not be taken in. Please report this.")
                self._meter.count(SPANS_REJECTED, Rejection.UNDECODABLE.value)

    async def settle(self) -> None:
        """End every run that has gone quiet."""
        while await asyncio.to_thread(self._settle_some) == RUNS_PER_ROUND:
            pass

    def _settle_some(self) -> int:
        with self._store.read() as tx:
            self.load = self._settler.load(tx)
            if not self._settler.quiet_runs(tx, most=1):
                return 0
        with self._store.write() as tx:
            return self._settler.settle(tx)

    def _route(self, service: str, request: Request) -> str | None:
        endpoint = self._replayer.route(service, request)
        return endpoint.name if endpoint else None

    def _price(self, service: str, request: Request, size: int, output_tokens: int) -> int:
        settings, replayer = self._settings, self._replayer
        if not replayer.route(service, request):
            return 0
        tokens = replayer.expected_usage(
            request, k=settings.k, mode=Mode.FAITHFUL, request_bytes=size, output_tokens=output_tokens
        ).total
        # One that the bucket can never pay for will be skipped, so it must not lower the others' rate.
        return 0 if 0 < self.budget.capacity < tokens else tokens
