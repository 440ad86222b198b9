"""The official clients, posting bytes that are already encoded. Importing this loads an HTTP stack."""

import ipaddress
import logging
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
from yarl import URL

from .endpoint import Endpoint
from .reply import NoReply, Reply

MAX_REPLY_BYTES = 16 * 2**20
CONNECT_SECONDS = 5


class Client:
    """Slow to build, since that imports the provider's SDK: do it off the event loop."""

    def __init__(self, endpoint: Endpoint) -> None:
        logging.getLogger("httpx2").setLevel(
            logging.WARNING
        )  # It logs every URL, and a query may hold a key.
        self._transport = _Transport(endpoint)
        # With an address and a key of its own, an SDK looks for neither. The real ones go with each request.
        options: dict[str, Any] = {
            "base_url": endpoint.settings.url,
            "api_key": "unused",
            "max_retries": 0,
            "timeout": None,
            "http_client": httpx2.AsyncClient(
                transport=self._transport, follow_redirects=False, trust_env=False
            ),
        }
        self._sdk: Any
        if endpoint.settings.kind == "anthropic":
            import anthropic

            self._sdk = anthropic.AsyncAnthropic(**options, open_telemetry=False)
            self._failures: Any = anthropic.APIStatusError, anthropic.APIConnectionError
        else:
            import openai

            self._sdk = openai.AsyncOpenAI(**options)
            self._failures = openai.APIStatusError, openai.APIConnectionError

    async def post(self, address: str, headers: Mapping[str, str], content: bytes) -> Reply | NoReply:
        bad_status, no_reply = self._failures
        self._transport.header_names.update(headers)
        try:
            response = await self._sdk.post(
                address, cast_to=httpx2.Response, content=content, options={"headers": headers}
            )
        except bad_status as error:
            response = error.response
        except no_reply as error:
            cause = error.__cause__
            return NoReply(str(cause), sent=not isinstance(cause, httpx2.ConnectError))
        return Reply(response.status_code, response.headers, response.content)

    async def close(self) -> None:
        await self._sdk.close()


class _Transport(httpx2.AsyncBaseTransport):
    """Sends through aiohttp, whose cost per request does not grow with the number of connections."""

    def __init__(self, endpoint: Endpoint) -> None:
        # The SDKs add headers from the environment, which are meant for some other endpoint.
        self.header_names = {"accept", "user-agent"}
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
        headers = {name: value for name, value in request.headers.items() if name in self.header_names}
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
    try:
        is_local = ipaddress.ip_address(endpoint.host).is_loopback
    except ValueError:
        is_local = endpoint.host == "localhost"
    if is_local or proxy_bypass(endpoint.host):
        return None
    proxy = getproxies().get(urlsplit(endpoint.settings.url).scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
