"""Tells the store which replay endpoints are failing."""

from contextlib import suppress

from ..model import Unavailable
from ..model.ids import printable
from ..periodic import run_periodically
from ..replay import Replayer
from ..store import Store
from ..store.tables import outages


async def report_outages(store: Store, replayer: Replayer) -> None:
    async def report() -> None:
        news = replayer.take_news()
        known = {outage.endpoint for outage in await store.reading(outages.listed)} if news else ()
        for endpoint, failure in news.items():
            if failure:
                await store.writing(outages.record, endpoint, failure.cause.value, printable(failure.summary))
            elif endpoint in known:
                await store.writing(outages.end, endpoint)

    # A start may bring a new key or URL. An outage that goes on is recorded again at its next failure.
    with suppress(Unavailable):
        await store.writing(outages.forget_all)
    await run_periodically(report, every=1)
