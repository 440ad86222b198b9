"""The official clients, posting bytes that are already encoded. Importing this loads an HTTP stack."""

import logging
from functools import partial
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
from yarl import URL

from ..access import is_loopback
from .endpoint import Endpoint
from .reply import NoReply, Reply

MAX_REPLY_BYTES = 16 * 2**20
CONNECT_SECONDS = 5
_SDK_NEEDS = ("user-agent", "authorization", "x-api-key")


class Client:
    """Slow to build, since that imports the provider's SDK: do it off the event loop."""

    def __init__(self, endpoint: Endpoint) -> None:
        # It logs every URL, and a query may hold a key.
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        sdk: Any = import_module("anthropic" if endpoint.settings.kind == "anthropic" else "openai")
        http = httpx2.AsyncClient(transport=_Transport(endpoint), follow_redirects=False, trust_env=False)
        http.headers.clear()
        # With an address and a key of its own, an SDK looks for neither. The transport sends the real key.
        options = {"base_url": endpoint.settings.url, "api_key": "unused", "http_client": http}
        if endpoint.settings.kind == "anthropic":
            client = sdk.AsyncAnthropic(**options, max_retries=0, timeout=None, open_telemetry=False)
        else:
            client = sdk.AsyncOpenAI(**options, max_retries=0, timeout=None)
        # Headers that would be dropped later anyway are a third of an SDK's work on each request.
        unwanted = {name: sdk.Omit() for name in client.default_headers if name.lower() not in _SDK_NEEDS}
        self._sdk = client.with_options(set_default_headers=unwanted)
        self._failures = sdk.APIStatusError, sdk.APIConnectionError

    async def post(self, address: str, content: bytes) -> Reply | NoReply:
        bad_status, no_reply = self._failures
        try:
            response = await self._sdk.post(address, cast_to=httpx2.Response, content=content)
        except bad_status as error:
            response = error.response
        except no_reply as error:
            cause = error.__cause__
            return NoReply(str(cause), sent=not isinstance(cause, httpx2.ConnectError))
        return Reply(response.status_code, dict(response.headers.items()), response.content)

    async def close(self) -> None:
        await self._sdk.close()


class _Transport(httpx2.AsyncBaseTransport):
    """Sends through aiohttp, whose cost per request does not grow with the number of connections."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        is_secure = urlsplit(endpoint.settings.url).scheme == "https"
        tls = endpoint.tls or (httpx2.create_ssl_context() if is_secure else True)
        self._connector = partial(aiohttp.TCPConnector, limit=0, ssl=tls, keepalive_timeout=4)
        self._proxy = _proxy_for(endpoint)
        self._session: aiohttp.ClientSession | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._session = self._session or aiohttp.ClientSession(
            connector=self._connector(),
            cookie_jar=aiohttp.DummyCookieJar(),  # A cookie could pin all candidates to one host.
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
            proxy=self._proxy,
        )
        # The SDKs take other headers from the environment, which are meant for some other endpoint.
        headers = {"user-agent": request.headers["user-agent"], **self._endpoint.headers(request.url.path)}
        address, content = URL(str(request.url), encoded=True), await request.aread()
        try:
            async with self._session.post(
                address, data=content, headers=headers, allow_redirects=False
            ) as reply:
                kept = [pair for pair in reply.raw_headers if pair[0].lower() not in _NOT_PASSED_ON]
                return httpx2.Response(reply.status, headers=kept, content=await _read(reply))
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise httpx2.ConnectError(type(error).__name__) from None
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(type(error).__name__) from None

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


# The body is decoded already, and nothing is to be remembered or followed.
_NOT_PASSED_ON = (b"content-encoding", b"content-length", b"set-cookie", b"location")


async def _read(reply: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in reply.content.iter_any():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise httpx2.ReadError(f"a reply of over {MAX_REPLY_BYTES} bytes")
    return bytes(body)


def _proxy_for(endpoint: Endpoint) -> str | None:
    if is_loopback(endpoint.host) or proxy_bypass(endpoint.host):
        return None
    proxy = getproxies().get(urlsplit(endpoint.settings.url).scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
