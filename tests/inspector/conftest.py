"""The real processor, in the test's own event loop, and a client for its `--http` listener."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass

import aiohttp
import pytest

from otel_consistency_collector.service.processor import running
from otel_consistency_collector.settings import Settings
from tests.inspector.shop import Shop
from tests.support import needs, spans

ANY_PORT = dict.fromkeys(("http", "otlp_http", "otlp_grpc"), "127.0.0.1:0")
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@dataclass
class Reply:
    status: int
    headers: dict
    text: str
    json: object


class Site:
    def __init__(self, processor, session, stop):
        self.stop = stop
        self.processor, self.session, self.store = processor, session, processor.components.store
        self.url, self.shop = f"http://{processor.http}", Shop(self.store)

    async def ask(self, path, method="GET", **options):
        async with self.session.request(method, self.url + path, allow_redirects=False, **options) as reply:
            parsed = await reply.json() if reply.content_type == "application/json" else None
            return Reply(reply.status, reply.headers, await reply.text(), parsed)

    async def post(self, path, **options):
        return await self.ask(path, "POST", **options)

    async def page(self, path):
        reply = await self.ask(path)
        assert reply.status == 200, reply.text
        return reply.text

    async def api(self, path):
        reply = await self.ask(f"/api{path}")
        assert reply.status == 200, reply.text
        return reply.json

    async def until(self, path, condition):
        """The first answer of the API that meets the condition."""
        async with asyncio.timeout(120):
            while not condition(found := await self.api(path)):
                await asyncio.sleep(0.1)
        return found

    async def ended(self, job):
        return await self.until(f"/jobs/{job['id']}", lambda now: now["state"] != "running")

    async def send(self, *made):
        assert await asyncio.to_thread(spans.post, self.processor.otlp_http, spans.export(made)) == 200


@pytest.fixture
async def start(tmp_path):
    async with AsyncExitStack() as stack:

        async def started(**options):
            settings = Settings(
                **{"data_dir": tmp_path / "store", "probe_interval": 0, **ANY_PORT, **options}
            )
            own = await stack.enter_async_context(AsyncExitStack())
            processor = await own.enter_async_context(running(settings))
            return Site(processor, await own.enter_async_context(aiohttp.ClientSession()), own.aclose)

        yield started


@pytest.fixture
async def site(start):
    return await start()


@pytest.fixture
async def site_on_each_engine(start, store_options):
    return await start(**store_options)


@pytest.fixture
async def tab():
    """A page in Chromium. The test fails if the page logs a script error or breaks its security policy."""
    executable = needs.program("chromium")
    async with needs.module("playwright.async_api").async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=executable,
            args=QUIET_CHROMIUM,
            ignore_default_args=["--disable-back-forward-cache"],
        )
        page, complaints = await (await browser.new_context()).new_page(), []
        page.set_default_timeout(90_000)
        page.on("pageerror", complaints.append)
        page.on(
            "console", lambda said: "Content Security Policy" in said.text and complaints.append(said.text)
        )
        yield page
        await browser.close()
    assert not complaints
