"""aiohttp's client. A body is copied as it arrives, which is after aiohttp has decompressed it."""

import weakref
from collections import deque
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

from ..._apis import routes
from ..patches import Patches, Wrapper
from ..streams import BodyBuffer, End, inflated
from .transport import Arguments, Request, content_of, lowered, without_length


def senders(module: ModuleType) -> Sequence[tuple[type, str, bool]]:
    return [(module.ClientSession, "_request", True)]


def install(patches: Patches, module: ModuleType) -> None:
    patches.wrap(module.ClientResponse, "close", _close)
    patches.wrap(module.ClientResponse, "release", _close)


def request(session: Any, /, method: str, str_or_url: Any, **options: Any) -> Request | None:
    if method.upper() != "POST":
        return None
    url = session._build_url(str_or_url)
    if not (route := routes.find(url.raw_path_qs)):
        return None
    if params := options.get("params"):
        route = routes.find(url.update_query(params).raw_path_qs) or route
    if (body := options.get("json")) is None:
        body = options.get("data")
        body = getattr(body, "_value", body)  # Of a Payload.
    else:
        body = (getattr(session, "_json_serialize_bytes", None) or session.json_serialize)(body)
    headers = lowered(session.headers) | lowered(options.get("headers"))
    return Request(route, url.host, url.port, headers, content_of(body))


def with_content(content: bytes, session: Any, /, method: str, str_or_url: Any, **options: Any) -> Arguments:
    headers = without_length(options.get("headers"))
    if "content-type" not in lowered(session.headers) | lowered(headers):
        headers.append(("Content-Type", "application/json"))
    return (session, method, str_or_url), options | {"json": None, "data": content, "headers": headers}


def status(response: Any) -> int:
    return int(response.status)


def follow(response: Any, end: End) -> None:
    reader, buffer = response.content, BodyBuffer(end, inflated)  # A session may leave it compressed.
    if response._body is not None:  # A middleware has read it.
        buffer.add(response._body)
    elif hasattr(reader, "_buffer"):
        reader._buffer = _Tee(reader._buffer, buffer)
    reader.on_eof(buffer.end)


def discard(response: Any, is_async: bool) -> Any:
    return response.close()


class _Tee(deque[bytes]):
    """Stands in for the queue of chunks that the agent has yet to read."""

    def __init__(self, arrived: Iterable[bytes], buffer: BodyBuffer) -> None:
        super().__init__()
        self.buffer = buffer
        for chunk in arrived:
            self.append(chunk)
        weakref.finalize(self, buffer.end)

    def append(self, chunk: bytes) -> None:
        self.buffer.add(chunk)
        super().append(chunk)


def _close(original: Wrapper, response: Any) -> Any:
    if type(tee := getattr(getattr(response, "content", None), "_buffer", None)) is _Tee:
        tee.buffer.end(response.content.exception())
    return original(response)
