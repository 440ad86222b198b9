"""Watches a response's bytes go by, below the SDK's own stream objects, however the agent reads them."""

import os
import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import suppress
from typing import Any

import wrapt

from .._faults import suppress_and_log

End = Callable[[bytes, BaseException | None], None]

_MAX_BYTES = 64 * 2**20  # Some 200,000 tokens of events. A longer reply is recorded as partial.

_recording = suppress_and_log("record a streamed reply")
_unfinished: set["_BodyBuffer"] = set()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unfinished.clear)  # They are the parent's to end.


def follow(response: Any, end: End) -> None:
    """Calls `end` once: when the body is read, breaks, is closed or is forgotten."""
    response.stream = _Tee(response.stream, _BodyBuffer(response, end))


def end_all() -> None:
    for buffer in list(_unfinished):
        buffer.end()


class _BodyBuffer:
    """Collects a copy of a streamed body, and hands it over once."""

    def __init__(self, response: Any, end: End) -> None:
        self._end = end
        self._chunks: list[bytes] = []
        self._bytes_left = _MAX_BYTES
        self._encoding, self._response_type = response.headers.get("content-encoding"), type(response)
        _unfinished.add(self)

    def add(self, chunk: bytes) -> None:
        self._bytes_left -= len(chunk)
        if self._bytes_left >= 0:
            self._chunks.append(chunk)

    def end(self, error: BaseException | None = None) -> None:
        try:
            _unfinished.remove(self)  # Atomic, so only one of several threads goes on.
        except KeyError:
            return
        body, self._chunks, self._bytes_left = b"".join(self._chunks), [], 0
        with _recording:
            self._end(self._decoded(body) if self._encoding else body, error)

    def _decoded(self, body: bytes) -> bytes:
        """Decompresses a body with the HTTP library, which knows every encoding that it asked for."""
        response = self._response_type(
            200, headers={"content-encoding": self._encoding}, content=iter([body])
        )
        decoded = bytearray()
        with suppress(Exception):  # SDKs stop reading at the last event, before the encoding's own end.
            for piece in response.iter_bytes():
                decoded += piece
        return bytes(decoded)


class _Tee(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """Copies a stream's chunks to a buffer. A proxy, since httpx and httpx2 each check a stream's class."""

    def __init__(self, stream: Any, buffer: _BodyBuffer) -> None:
        super().__init__(stream)
        self._self_buffer = buffer
        weakref.finalize(self, buffer.end)

    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self.__wrapped__:
                self._self_buffer.add(chunk)
                yield chunk
        except Exception as error:
            self._self_buffer.end(error)
            raise

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = aiter(self.__wrapped__)
        try:
            async for chunk in chunks:
                self._self_buffer.add(chunk)
                yield chunk
        except Exception as error:
            self._self_buffer.end(error)
            raise
        finally:
            if isinstance(chunks, AsyncGenerator):
                await chunks.aclose()

    def close(self) -> None:
        self._self_buffer.end()
        self.__wrapped__.close()

    async def aclose(self) -> None:
        self._self_buffer.end()
        await self.__wrapped__.aclose()
