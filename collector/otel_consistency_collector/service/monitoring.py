"""The routes that Prometheus and the kubelet call. They need no token."""

import asyncio
from contextlib import suppress
from functools import partial

from aiohttp import web

from ..export.prometheus import Exemplars, render
from ..model import Unavailable
from ..store import Store
from ..store.queries.status import format_version
from ..store.tables.counters import CounterBuffer
from .gauges import Gauges

_FLUSH_SECONDS = 2


def routes(store: Store, meter: CounterBuffer, gauges: Gauges, exemplars: Exemplars) -> list[web.RouteDef]:
    def page(accept: str) -> tuple[bytes, str]:
        with store.read() as tx:
            snapshot = gauges.snapshot(tx)
        return render(snapshot, exemplars, accept)

    async def metrics(request: web.Request) -> web.Response:
        # A store that is full or locked can still be read, and is then most worth watching.
        with suppress(Unavailable, TimeoutError):
            await asyncio.wait_for(store.in_writer_thread(partial(meter.flush, store)), _FLUSH_SECONDS)
        try:
            body, content_type = await asyncio.to_thread(page, request.headers.get("Accept", ""))
        except Unavailable:
            return _store_away()
        return web.Response(body=body, headers={"Content-Type": content_type})

    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(_: web.Request) -> web.Response:
        try:
            await store.reading(format_version)
        except Unavailable:
            return _store_away()
        return web.Response(text="ok\n")

    return [web.get("/metrics", metrics), web.get("/healthz", alive), web.get("/readyz", ready)]


def _store_away() -> web.Response:
    return web.Response(status=503, text="The store can't be reached. The log has the cause.\n")
