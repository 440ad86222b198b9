"""httpx and httpx2. The hook is on the client, so it sees any transport, and a redirect is no new call."""

import weakref
from collections.abc import AsyncIterator, Iterator, Sequence
from functools import partial
from types import ModuleType
from typing import Any

import wrapt

from ..._apis import routes
from ..patches import Patches
from ..streams import BodyBuffer, End, salvaged
from .transport import Arguments, Request, without_length


def senders(module: ModuleType) -> Sequence[tuple[type, str, bool]]:
    return (module.Client, "send", False), (module.AsyncClient, "send", True)


def install(patches: Patches, module: ModuleType) -> None:
    pass


def request(client: Any, /, request: Any, **options: Any) -> Request | None:
    url = request.url
    if request.method != "POST" or not (route := routes.find(url.raw_path.decode())):
        return None
    port = url.port or (443 if url.scheme == "https" else 80)
    return Request(route, url.host, port, request.headers, getattr(request, "_content", None))


def with_content(content: bytes, client: Any, /, request: Any, **options: Any) -> Arguments:
    headers = without_length(request.headers)
    copy = type(request)("POST", request.url, headers=headers, content=content, extensions=request.extensions)
    return (client, copy), options


def status(response: Any) -> int:
    return int(response.status_code)


def follow(response: Any, end: End) -> None:
    if hasattr(response, "_content") or response.is_closed:
        end(getattr(response, "_content", b""), "")
    elif encoding := response.headers.get("content-encoding"):
        response.stream = _Tee(response.stream, BodyBuffer(end, partial(_decoded, type(response), encoding)))
    else:
        response.stream = _Tee(response.stream, BodyBuffer(end))


def discard(response: Any, is_async: bool) -> Any:
    return response.aclose() if is_async else response.close()


def _decoded(response_type: Any, encoding: str, body: bytes) -> bytes:
    """Decompresses a body with the HTTP library, which knows every encoding that it asked for."""
    response = response_type(200, headers={"content-encoding": encoding}, content=iter([body]))
    return salvaged(response.iter_bytes())


class _Tee(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """Copies a stream's chunks to a buffer. A proxy, since httpx and httpx2 each check a stream's class."""

    def __init__(self, stream: Any, buffer: BodyBuffer) -> None:
        super().__init__(stream)
        self._self_buffer = buffer
        weakref.finalize(self, buffer.end)

    def __iter__(self) -> Iterator[bytes]:
        return self._self_buffer.copying(self.__wrapped__)

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._self_buffer.copying_async(self.__wrapped__)

    def close(self) -> None:
        self._self_buffer.end()
        self.__wrapped__.close()

    async def aclose(self) -> None:
        self._self_buffer.end()
        await self.__wrapped__.aclose()
