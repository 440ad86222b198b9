"""The routes that Prometheus and the kubelet call. They need no token."""

import asyncio
from contextlib import suppress

from aiohttp import web

from ..export.prometheus import Exemplars, render
from ..model import Unavailable
from ..store import Store
from ..store.tables.counters import CounterBuffer
from .gauges import Gauges


def routes(store: Store, meter: CounterBuffer, gauges: Gauges, exemplars: Exemplars) -> list[web.RouteDef]:
    def page(accept: str) -> tuple[bytes, str]:
        with suppress(Unavailable):  # A full disk can still be read, and is then most worth watching.
            meter.flush(store)
        with store.read() as tx:
            snapshot = gauges.snapshot(tx)
        return render(snapshot, exemplars, accept)

    async def metrics(request: web.Request) -> web.Response:
        try:
            body, content_type = await asyncio.to_thread(page, request.headers.get("Accept", ""))
        except Unavailable:
            return _store_away()
        return web.Response(body=body, headers={"Content-Type": content_type})

    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(_: web.Request) -> web.Response:
        try:
            await store.reading(lambda tx: tx.value("SELECT version FROM store_format"))
        except Unavailable:
            return _store_away()
        return web.Response(text="ok\n")

    return [web.get("/metrics", metrics), web.get("/healthz", alive), web.get("/readyz", ready)]


def _store_away() -> web.Response:
    return web.Response(status=503, text="The store can't be reached. The log has the cause.\n")
