"""lm15, DSPy's own engine, which speaks HTTP over plain sockets."""

import weakref
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any

from ..._apis import routes
from ..patches import Patches
from ..streams import BodyBuffer, End
from .transport import Arguments, Request, address_of, lowered, without_length


def senders(module: ModuleType) -> Sequence[tuple[type, str, bool]]:
    return (module.StdlibTransport, "stream", False), (module.StdlibAsyncTransport, "_do_stream", True)


def install(patches: Patches, module: ModuleType) -> None:
    pass


def request(transport: Any, /, request: Any) -> Request | None:
    if request.method.upper() != "POST" or not (route := routes.find(request.url)):
        return None
    return Request(route, *address_of(request.url), lowered(request.headers), request.body)


def with_content(content: bytes, transport: Any, /, request: Any) -> Arguments:
    return (transport, replace(request, body=content, headers=without_length(request.headers))), {}


def status(response: Any) -> int:
    return int(response.status)


def follow(response: Any, end: End) -> None:
    buffer, release = BodyBuffer(end), response._release
    copying = buffer.copying_async if hasattr(response, "__aiter__") else buffer.copying

    def end_and_release(is_consumed: bool) -> Any:
        buffer.end()
        return release(is_consumed)

    response._chunks, response._release = copying(response._chunks), end_and_release
    weakref.finalize(response, buffer.end)


def discard(response: Any, is_async: bool) -> Any:
    return response.aclose() if is_async else response.close()
