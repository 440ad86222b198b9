"""urllib3, which boto3 and requests send through."""

import weakref
from collections.abc import Sequence
from functools import partial
from http.client import IncompleteRead
from io import BytesIO
from types import ModuleType
from typing import Any

from ..._apis import routes
from ..patches import Patches, Wrapper
from ..streams import BodyBuffer, End, salvaged
from .transport import Arguments, Request, address_of, content_of, lowered, without_length

_BUFFER = "_otel_consistency_buffer"  # Our attribute on a response that is followed.
_PIECE_BYTES = 256  # Of a compressed body that lacks its end, no more than this is lost.


def senders(module: ModuleType) -> Sequence[tuple[type, str, bool]]:
    return [(module.HTTPConnectionPool, "urlopen", False)]


def install(patches: Patches, module: ModuleType) -> None:
    # Every way to read a body goes through these, before it is decompressed.
    for name in "_fp_read", "_handle_chunk", "_update_chunk_length":
        patches.wrap(module.HTTPResponse, name, _read)
    for name in "release_conn", "close":
        patches.wrap(module.HTTPResponse, name, _close)


def request(
    pool: Any, /, method: str, url: str, body: Any = None, headers: Any = None, *rest: Any, **options: Any
) -> Request | None:
    if method.upper() != "POST" or not (route := routes.find(url)):
        return None
    sent = lowered(pool.headers if headers is None else headers)
    host, port = address_of(url) if url.startswith("http") else (pool.host, pool.port)  # Through a proxy.
    return Request(route, host, port or (443 if pool.scheme == "https" else 80), sent, content_of(body))


def with_content(
    content: bytes,
    pool: Any,
    /,
    method: str,
    url: str,
    body: Any = None,
    headers: Any = None,
    *rest: Any,
    **options: Any,
) -> Arguments:
    headers = dict(without_length(pool.headers if headers is None else headers))
    return (pool, method, url, content, headers, *rest), options


def status(response: Any) -> int:
    return int(response.status)


def follow(response: Any, end: End) -> None:
    if response._body:  # It was preloaded.
        return end(response._body, "")
    encoding = response.headers.get("content-encoding")
    buffer = BodyBuffer(end, partial(_decoded, type(response), encoding)) if encoding else BodyBuffer(end)
    if response.isclosed():
        return buffer.end()
    setattr(response, _BUFFER, buffer)
    weakref.finalize(response, buffer.end)
    return None


def discard(response: Any, is_async: bool) -> Any:
    response.close()
    response.release_conn()


def _decoded(response_type: Any, encoding: str, body: bytes) -> bytes:
    response = response_type(BytesIO(body), {"content-encoding": encoding}, preload_content=False)
    return salvaged(response.stream(_PIECE_BYTES, decode_content=True))


def _read(original: Wrapper, response: Any, /, *args: Any, **kwargs: Any) -> Any:
    # Taken off meanwhile, since a read that fails closes the response before it raises.
    if (buffer := vars(response).pop(_BUFFER, None)) is None:
        return original(response, *args, **kwargs)
    try:
        chunk = original(response, *args, **kwargs)
    except BaseException as error:
        buffer.end(error)
        raise
    setattr(response, _BUFFER, buffer)
    if chunk:
        buffer.add(chunk)
    elif chunk is not None and args != (0,) and response.length_remaining:
        buffer.end(IncompleteRead(b""))
    return chunk


def _close(original: Wrapper, response: Any) -> Any:
    if buffer := vars(response).get(_BUFFER):
        buffer.end()
    return original(response)
