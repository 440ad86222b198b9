"""Starts and stops everything that `serve` runs."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

from aiohttp import web

from .. import inspector
from ..access import check_exposure, tls_context
from ..budget import share_settings
from ..export.prometheus import Exemplars
from ..export.results import Results
from ..guidelines import retrieval
from ..ingest.receiver import Receiver
from ..model import Batch, InputError, Unavailable
from ..patterns.gauges import CauseGauges
from ..periodic import run_periodically
from ..settings import Settings
from ..settings.section import HostPort
from ..store import Store
from ..store.tables import leases, replicas
from . import monitoring, outcomes
from .components import Components, open_components
from .dispatch import Dispatcher
from .estimates import Estimates
from .gauges import Gauges
from .outages import report_outages
from .replay_workers import ReplayWorker, replay_workers
from .scoring import Scorer

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Processor:
    """A running `serve`."""

    components: Components
    otlp_http: HostPort  # As bound, which differs from the setting where that has port 0.
    otlp_grpc: HostPort
    http: HostPort


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Processor]:
    """Run the service. On the way out, stop taking spans and hand back unfinished replays."""
    check_exposure(settings)
    async with AsyncExitStack() as stack:
        stack.callback(_log.info, "Stopped.")
        components = await stack.enter_async_context(open_components(settings, create=True))
        store, meter, admission = components.store, components.meter, components.admission
        stack.push_async_callback(_release_leases, store, components.process)
        await store.writing(share_settings, settings)
        if store.shared:
            await _report(components)
        results = await stack.enter_async_context(Results(settings, meter))
        endpoints, exemplars = [endpoint.name for endpoint in components.replayer.endpoints], Exemplars()
        estimates = Estimates(store, settings, components.label_expiry)
        causes = CauseGauges(store, settings.reliability_window_seconds)
        gauges = Gauges(
            settings=settings,
            replica=meter.replica,
            endpoints=endpoints,
            admission=admission,
            estimates=estimates,
            causes=causes,
        )

        tasks: list[asyncio.Task[None]] = []
        stack.push_async_callback(_cancel, tasks)
        receiver = _receiver(components)
        await receiver.start()
        stack.push_async_callback(receiver.stop)
        # Last, so that a process which says that it is ready takes spans.
        http = await stack.enter_async_context(_listening(_http_app(components, gauges, exemplars), settings))

        loops: list[Coroutine[Any, Any, None]] = [
            run_periodically(admission.close_idle_runs, every=0.25, at_least_every=2),
            run_periodically(outcomes.Outcomes(store, meter).retry_waiting, every=1),
            run_periodically(components.label_expiry.enforce, every=1, at_least_every=30),
            run_periodically(estimates.renew, every=1, at_least_every=15),
            run_periodically(
                lambda: causes.renew(components.label_expiry.named_agents), every=2, at_least_every=300
            ),
            run_periodically(partial(store.in_writer_thread, partial(meter.flush, store)), every=1),
            results.run(partial(store.reading, gauges.snapshot)),
            run_periodically(components.retention.size_limit.enforce, every=1, at_least_every=5),
            run_periodically(components.retention.enforce, every=components.retention.interval),
            run_periodically(components.filer.catch_up, every=5),
            components.watch.run(),
            report_outages(store, components.replayer),
            *(worker.run() for worker in _workers(components, exemplars, results)),
        ]
        if store.shared:
            loops.append(run_periodically(partial(_report, components), every=replicas.HEARTBEAT_SECONDS))
        tasks += map(asyncio.create_task, loops)
        _log.info(
            "Started version %s. Replay endpoints: %s.",
            version("otel-consistency"),
            ", ".join(endpoints) or "none",
        )
        stack.callback(_log.info, "Stopping. Replays in flight get a few seconds to finish.")
        yield Processor(components, receiver.http_address, receiver.grpc_address, http)


def _receiver(components: Components) -> Receiver:
    """Build the listeners that agents call: OTLP, outcomes and guidelines."""
    settings, store = components.settings, components.store
    guidelines = retrieval.RetrievalRoute(
        retrieval.Retriever(store, components.matcher, settings.guideline_cap),
        holdback=settings.guideline_holdback,
        store=store,
        labels=components.labels,
        meter=components.meter,
    )
    late = outcomes.Outcomes(store, components.meter)

    def accept(batch: Batch) -> None:
        components.admission.accept(batch)
        late.count_unreadable(batch.outcomes)

    receiver = Receiver(settings, accept, components.meter)
    receiver.app.add_routes([web.post(outcomes.PATH, late.post), web.post(retrieval.PATH, guidelines.post)])
    return receiver


def _http_app(components: Components, gauges: Gauges, exemplars: Exemplars) -> web.Application:
    """Build the listener that Prometheus and people call."""
    app = web.Application()
    app.add_routes(monitoring.routes(components.store, components.meter, gauges, exemplars))
    inspector.install(
        app,
        store=components.store,
        settings=components.settings,
        has_endpoints=bool(components.replayer.endpoints),
        outlook=components.outlook,
        bucket=components.bucket("guidelines"),
        generator=components.generator,
        verifier=components.verifier,
        replayer=components.replayer,
        judge=components.judge,
        trial_bucket=components.bucket("suites"),
    )
    return app


def _workers(components: Components, exemplars: Exemplars, results: Results) -> list[ReplayWorker]:
    store, settings, replayer = components.store, components.settings, components.replayer
    scorer = Scorer(
        store=store,
        settings=settings,
        labels=components.labels,
        replica=components.meter.replica,
        replayer=replayer,
        budget=components.admission.budget,
        judge=components.judge,
        judge_bucket=components.bucket("judge"),
        exemplars=exemplars,
        results=results,
    )
    dispatcher = Dispatcher(settings, lambda: components.admission.load)
    return replay_workers(store, scorer, dispatcher, replayer.endpoints, settings.replay_concurrency)


@asynccontextmanager
async def _listening(app: web.Application, settings: Settings) -> AsyncIterator[HostPort]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *settings.http, ssl_context=tls_context(settings)).start()
        except OSError as error:
            raise InputError(f"--http {settings.http}: {error.strerror}. Give another HOST:PORT.") from None
        yield HostPort(settings.http.host, runner.addresses[0][1])
    finally:
        await runner.cleanup()


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def _report(components: Components) -> None:
    await components.store.writing(replicas.report, components.meter.replica)


async def _release_leases(store: Store, process: str) -> None:
    with suppress(Unavailable):
        await store.writing(leases.release_all, process)
