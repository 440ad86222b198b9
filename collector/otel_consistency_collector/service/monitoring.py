"""The routes that Prometheus and the kubelet call. They need no token."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from aiohttp import web

from ..export.prometheus import Exemplars, render
from ..metrics.steps import STABILITY
from ..model import Unavailable
from ..store import Store
from ..store.queries.status import format_version
from ..store.tables.counters import CounterBuffer
from .gauges import Gauges

_FLUSH_SECONDS = 2


def routes(store: Store, meter: CounterBuffer, gauges: Gauges, exemplars: Exemplars) -> list[web.RouteDef]:
    # Threads of their own, since other work can fill asyncio's. Scrapes take turns, to bound their memory.
    scrapes, checks = ThreadPoolExecutor(1, "scrape"), ThreadPoolExecutor(1, "readiness")
    in_thread = asyncio.get_running_loop().run_in_executor

    def page(accept: str) -> tuple[bytes, str]:
        with store.read() as tx:
            snapshot = gauges.snapshot(tx)
        exemplars.keep_only(snapshot.distributions[STABILITY])
        return render(snapshot, exemplars, accept)

    def check() -> None:
        with store.read() as tx:
            format_version(tx)

    async def metrics(request: web.Request) -> web.Response:
        # A store that is full or locked can still be read, and is then most worth watching.
        with suppress(Unavailable, TimeoutError):
            await asyncio.wait_for(store.in_writer_thread(partial(meter.flush, store)), _FLUSH_SECONDS)
        try:
            body, content_type = await in_thread(scrapes, page, request.headers.get("Accept", ""))
        except Unavailable:
            return _store_away()
        response = web.Response(body=body, headers={"Content-Type": content_type})
        response.enable_compression()
        return response

    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(_: web.Request) -> web.Response:
        try:
            await in_thread(checks, check)
        except Unavailable:
            return _store_away()
        return web.Response(text="ok\n")

    return [web.get("/metrics", metrics), web.get("/healthz", alive), web.get("/readyz", ready)]


def _store_away() -> web.Response:
    return web.Response(status=503, text="The store can't be reached. The log has the cause.\n")
