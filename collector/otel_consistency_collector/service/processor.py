"""Starts and stops everything that `serve` runs."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from aiohttp import web

from .. import drift, inspector
from ..access import check_exposure, tls_context
from ..export.prometheus import Exemplars
from ..export.results import Results
from ..guidelines import retrieval
from ..ingest import Receiver
from ..model import InputError, Unavailable
from ..runtime import Runtime, keep_doing, open_runtime
from ..settings import Settings
from ..settings.section import HostPort
from ..store import budget
from ..store.maintenance import Retention
from ..store.tables import leases
from . import monitoring, outcomes
from .admission import Admission
from .gauges import Gauges
from .replay_workers import lanes
from .scoring import Scorer


@dataclass(frozen=True)
class Processor:
    runtime: Runtime
    otlp_http: HostPort  # As bound, which differs from the setting where that has port 0.
    otlp_grpc: HostPort
    http: HostPort


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Processor]:
    """On the way out it stops taking spans, hands back unfinished replays and checkpoints the store."""
    check_exposure(settings)
    async with AsyncExitStack() as stack:
        runtime = await stack.enter_async_context(open_runtime(settings, create=True))
        stack.push_async_callback(_resign, runtime)
        await runtime.store.writing(budget.save_rate, settings)
        results = await stack.enter_async_context(Results(settings, runtime.meter))
        admission, exemplars = Admission(runtime), Exemplars()
        gauges, retention = Gauges(runtime, admission), Retention(runtime)

        receiver = Receiver(settings, admission.accept, runtime.meter)
        receiver.app.add_routes([*outcomes.routes(runtime), *retrieval.routes(runtime)])
        app = web.Application()
        app.add_routes(monitoring.routes(runtime, gauges, exemplars))
        inspector.install(app, runtime)

        tasks: list[asyncio.Task[None]] = []
        stack.push_async_callback(_cancel, tasks)
        await receiver.start()
        stack.push_async_callback(receiver.stop)
        # Last, so that a process which says that it is ready takes spans.
        http = await stack.enter_async_context(_listening(app, settings))

        loops: list[Coroutine[Any, Any, None]] = [
            keep_doing(admission.settle, every=0.25, at_least_every=2),
            keep_doing(gauges.estimate, every=1, at_least_every=15),
            keep_doing(partial(asyncio.to_thread, runtime.meter.flush, runtime.store), every=1),
            results.run(partial(runtime.store.reading, gauges.snapshot)),
            keep_doing(retention.enforce, every=retention.interval),
            drift.run(runtime),
            *(lane.run() for lane in lanes(runtime, Scorer(runtime, admission.budget, exemplars, results))),
        ]
        tasks += map(asyncio.create_task, loops)
        yield Processor(runtime, receiver.http_address, receiver.grpc_address, http)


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


async def _resign(runtime: Runtime) -> None:
    with suppress(Unavailable):
        await runtime.store.writing(leases.resign, runtime.process)
