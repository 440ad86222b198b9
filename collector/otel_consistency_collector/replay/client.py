"""Posts a request's bytes to an endpoint. Importing this loads an HTTP stack."""

import asyncio
import logging
from functools import partial
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
from yarl import URL

from ..access import is_loopback
from ..model import marks
from .credentials import CredentialsError
from .endpoint import Endpoint
from .reply import NoReply, Reply

MAX_REPLY_BYTES = 16 * 2**20
MAX_STREAM_BYTES = 64 * 2**20  # Each token comes in an event of its own.
CONNECT_SECONDS = 5

# The body is decoded already, and nothing is to be remembered or followed.
_NOT_PASSED_ON = (b"content-encoding", b"content-length", b"set-cookie", b"location")
# The transport marks what it sends, but an instrumentor in this process looks before that.
_MARK = {marks.HEADER: "1"}
_log = logging.getLogger(__name__)


class Client:
    """One endpoint's HTTP client: the official `openai` client where that fits, else a plain one.

    Building it may import that SDK, which is slow: do it off the event loop.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        logging.getLogger("httpx2").setLevel(logging.WARNING)  # It logs URLs, whose query may hold a key.
        self._http = httpx2.AsyncClient(transport=_Transport(endpoint), headers=_MARK, trust_env=False)
        self._openai = None
        if endpoint.conventions.is_openai_style:
            from openai import AsyncOpenAI

            # With an address and a key of its own, it looks for neither. The transport sends the real key.
            self._openai = AsyncOpenAI(
                base_url=endpoint.settings.url,
                api_key="unused",
                http_client=self._http,
                default_headers=_MARK,
                max_retries=0,
            )

    async def post(self, address: str, content: bytes, *, silence: float | None = None) -> Reply | NoReply:
        """With `silence`, the reply is a stream, which is given up after that many seconds without a byte."""
        try:
            response = await self._send(address, content, httpx2.Timeout(None, read=silence))
        except httpx2.TransportError as error:
            return NoReply(str(error), sent=not isinstance(error, httpx2.ConnectError))
        return Reply(response.status_code, dict(response.headers.items()), response.content)

    async def _send(self, address: str, content: bytes, timeout: httpx2.Timeout) -> httpx2.Response:
        if self._openai is None:
            return await self._http.post(address, content=content, timeout=timeout)
        import openai

        try:
            return await self._openai.post(
                address, cast_to=httpx2.Response, content=content, options={"timeout": timeout}
            )
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            cause = error.__cause__
            raise (
                cause if isinstance(cause, httpx2.TransportError) else httpx2.ReadError(str(cause))
            ) from None

    async def close(self) -> None:
        await self._http.aclose()


class _Transport(httpx2.AsyncBaseTransport):
    """Sends with the endpoint's own headers, follows no redirect and bounds the reply.

    It uses aiohttp, whose cost per request does not grow with the number of connections.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        is_secure = endpoint.conventions.url.scheme == "https"
        tls = endpoint.tls or (httpx2.create_ssl_context() if is_secure else True)
        self._connector = partial(aiohttp.TCPConnector, limit=0, ssl=tls, keepalive_timeout=4)
        self._proxy = _proxy_for(endpoint)
        self._session: aiohttp.ClientSession | None = None
        self._last_complaint = ""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._session = self._session or aiohttp.ClientSession(
            connector=self._connector(),
            cookie_jar=aiohttp.DummyCookieJar(),  # A cookie could pin all candidates to one host.
            proxy=self._proxy,
        )
        address, content = str(request.url), await request.aread()
        # The SDK takes other headers from the environment, which are meant for some other endpoint.
        headers = {"user-agent": request.headers["user-agent"], **self._endpoint.headers(address, content)}
        if self._endpoint.credentials and self._endpoint.conventions.takes_cloud_credentials(address):
            try:
                headers |= await asyncio.to_thread(self._endpoint.credentials.headers, address, content)
            except CredentialsError as error:
                return self._unauthorised(error)
        silence = request.extensions["timeout"]["read"]
        if silence:  # llama.cpp drops the connection after a stream, without saying so.
            headers["connection"] = "close"
        timeout = aiohttp.ClientTimeout(connect=CONNECT_SECONDS, sock_read=silence)
        try:
            async with self._session.post(
                URL(address, encoded=True),
                data=content,
                headers=headers,
                allow_redirects=False,
                timeout=timeout,
            ) as reply:
                kept = [pair for pair in reply.raw_headers if pair[0].lower() not in _NOT_PASSED_ON]
                body = await _read(reply, MAX_STREAM_BYTES if silence else MAX_REPLY_BYTES)
                return httpx2.Response(reply.status, headers=kept, content=body)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise httpx2.ConnectError(type(error).__name__) from None
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(type(error).__name__) from None

    def _unauthorised(self, error: CredentialsError) -> httpx2.Response:
        """Stands for the reply that the request would get, so that the endpoint pauses in the same way."""
        if str(error) != self._last_complaint:
            self._last_complaint = str(error)
            _log.warning("Endpoint %s has %s.", self._endpoint.name, error)
        return httpx2.Response(401, json={"error": {"code": "no_cloud_credentials"}})

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


async def _read(reply: aiohttp.ClientResponse, most: int) -> bytes:
    body = bytearray()
    async for chunk in reply.content.iter_any():
        body += chunk
        if len(body) > most:
            raise httpx2.ReadError(f"a reply of over {most} bytes")
    return bytes(body)


def _proxy_for(endpoint: Endpoint) -> str | None:
    if is_loopback(endpoint.host) or proxy_bypass(endpoint.host):
        return None
    proxy = getproxies().get(endpoint.conventions.url.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
