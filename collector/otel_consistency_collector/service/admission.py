"""The way from an accepted batch to the replay queue."""

import logging

from ..budget import Budget
from ..ingest import Reader
from ..model import Batch, Mode, Request, Unavailable
from ..pipeline import Intake, RunCloser
from ..pipeline.run_closer import RUNS_PER_ROUND
from ..pipeline.sampling import Load, Sampler
from ..replay import Replayer
from ..settings import Settings
from ..store import Store
from ..store.tables.labels import Labels

_log = logging.getLogger(__name__)

_MAX_REMEMBERED_STEPS = 20_000  # From refused batches, until those are sent again.


class Admission:
    """Stores batches while there is room, and queues the steps of idle runs."""

    def __init__(
        self,
        *,
        store: Store,
        settings: Settings,
        labels: Labels,
        replica: str,
        replayer: Replayer,
        budget: Budget,
    ) -> None:
        self._store, self._settings, self._replayer = store, settings, replayer
        self.budget = budget  # For the steps that it admits.
        self._sampler = Sampler(settings, lambda: self.budget.reserved)
        self._terms = self._sampler.terms
        self._stored_before: set[tuple[bytes, bytes]] = set()  # Trace and span ids.
        self._intake = Intake(settings, Reader(settings), labels, self._estimate_cost, replica)
        self._closer = RunCloser(settings, labels, self._route, self._sampler, replica)
        with store.read() as tx:
            self.load: Load = self._sampler.load(tx)

    def accept(self, batch: Batch) -> None:
        """Store a batch durably, or raise `Unavailable`, on which its sender tries again."""
        settings, load = self._settings, self.load
        if load.open_runs >= settings.max_open_runs:
            raise Unavailable(f"{load.open_runs} runs are open. Raise max_open_runs, or lower run_idle.")
        if load.waiting_steps >= settings.max_queue:
            raise Unavailable(
                f"{load.waiting_steps} steps are waiting. Check the endpoint, or raise max_queue."
            )
        self._store_batch(batch)

    def _store_batch(self, batch: Batch) -> None:
        """Store a batch. If a span trips a fault of ours, store the others and refuse the batch."""
        spans = batch.observations
        if self._stored_before:
            unstored = [o for o in spans if (o.trace_id, o.span_id) not in self._stored_before]
            batch = Batch(unstored, batch.fragments, batch.outcomes)
        try:
            self._write(batch)
        except Unavailable:
            raise
        except Exception:
            _log.exception("A span could not be stored, by a fault of otel-consistency. Please report this.")
            if failed := self._store_halves(batch):
                raise Unavailable(
                    f"{failed} of the spans could not be stored. The log has the cause."
                ) from None
            self._write(Batch(outcomes=batch.outcomes))
        if self._stored_before:
            self._stored_before.difference_update((seen.trace_id, seen.span_id) for seen in spans)

    def _store_halves(self, batch: Batch) -> int:
        """Store what can be stored of a batch that failed, and return how many spans and events can't."""
        spans, events = batch.observations, batch.fragments
        if len(spans) + len(events) <= 1:
            return 1
        if spans and events:
            halves = Batch(fragments=events), Batch(spans)
        else:
            middle = (len(spans) + len(events)) // 2
            halves = Batch(spans[:middle], events[:middle]), Batch(spans[middle:], events[middle:])
        failed = 0
        for half in halves:
            try:
                self._write(half)
            except Unavailable:
                raise
            except Exception:
                failed += self._store_halves(half)
            else:
                self._remember(half)
        return failed

    def _remember(self, batch: Batch) -> None:
        """Keep stored steps from being counted again. The store is sure only of the sampled ones."""
        if len(self._stored_before) > _MAX_REMEMBERED_STEPS:
            self._stored_before.clear()
        self._stored_before.update((seen.trace_id, seen.span_id) for seen in batch.observations if seen.call)

    def _write(self, batch: Batch) -> None:
        self._intake.store(self._store, batch, self.load.kept_rate)

    async def close_idle_runs(self) -> None:
        while await self._store.in_writer_thread(self._close_some) == RUNS_PER_ROUND:
            pass

    def _close_some(self) -> int:
        with self._store.read() as tx:
            any_idle = self._closer.idle_runs(tx, most=1)
        closed = self._store.transact(self._closer.close_idle_runs) if any_idle else 0
        with self._store.read() as tx:
            self.load = self._sampler.load(tx)
        return closed

    def _route(self, service: str, request: Request) -> str | None:
        endpoint = self._replayer.route(service, request)
        return endpoint.name if endpoint else None

    def _estimate_cost(self, service: str, request: Request, size: int, output_tokens: int) -> int:
        settings, replayer = self._settings, self._replayer
        if not replayer.route(service, request):
            return 0
        # What an endpoint does with `n` is left to the service's correction, which outlasts this process.
        usage = replayer.expected_usage(
            request,
            k=settings.k,
            mode=Mode.FAITHFUL,
            request_bytes=size,
            output_tokens=output_tokens,
            trust_n=True,
        )
        cost = self._terms.cost(request.model, usage)
        # One that the bucket can never pay for will be skipped, so it must not lower the others' rate.
        return 0 if 0 < self._terms.capacity < cost else cost
