import asyncio
import sqlite3
from contextlib import closing

import aiohttp
import pytest

from otel_consistency_collector.metrics.operations import SPANS_RECEIVED
from otel_consistency_collector.service.processor import running
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.engines.sqlite import FILE_NAME

MORE_THAN_THE_DEFAULT_POOL = 40


async def test_writers_that_wait_for_a_lock_do_not_stall_a_read(store):
    with store.write() as tx:
        tx.lock("held")
        writers = [store.writing(lambda tx: tx.lock("held")) for _ in range(MORE_THAN_THE_DEFAULT_POOL)]
        written = asyncio.gather(*writers)
        await asyncio.sleep(0.1)
        assert await asyncio.wait_for(store.reading(lambda tx: tx.value("SELECT 1")), 4) == 1
        assert not written.done()
    await written


@pytest.mark.slow
async def test_a_locked_store_still_answers_readyz_and_metrics(tmp_path):
    anywhere = dict.fromkeys(("http", "otlp_http", "otlp_grpc"), "127.0.0.1:0")
    async with (
        running(Settings(data_dir=tmp_path, **anywhere)) as processor,
        aiohttp.ClientSession(f"http://{processor.http}", timeout=aiohttp.ClientTimeout(8)) as client,
    ):
        with closing(sqlite3.connect(tmp_path / FILE_NAME)) as other_process:
            other_process.execute("BEGIN IMMEDIATE")
            processor.components.meter.count(SPANS_RECEIVED)
            store = processor.components.store
            written = asyncio.gather(*(store.writing(repr) for _ in range(MORE_THAN_THE_DEFAULT_POOL)))
            assert [(await client.get(path)).status for path in ("/readyz", "/metrics")] == [200, 200]
        await written
