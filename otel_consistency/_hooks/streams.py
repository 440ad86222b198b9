"""Collects a copy of a response's body as it goes by, however the agent reads it."""

import os
import zlib
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from contextlib import suppress

from .._faults import suppress_and_log

End = Callable[[bytes, str], None]  # Takes the body, and the type of the error that broke it or "".

_MAX_BYTES = 64 * 2**20  # Some 200,000 tokens of events. A longer reply is recorded as partial.
_GZIP_OR_ZLIB = 47

_recording = suppress_and_log("record a streamed reply")
_unfinished: set["BodyBuffer"] = set()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unfinished.clear)  # They are the parent's to end.


def name_of(error: BaseException | None) -> str:
    return "" if error is None else type(error).__qualname__


def end_all() -> None:
    for buffer in list(_unfinished):
        buffer.end()


class BodyBuffer:
    """Calls `end` once, with the body decompressed by `decode`."""

    def __init__(self, end: End, decode: Callable[[bytes], bytes] = bytes) -> None:
        self._end, self._decode = end, decode
        self._chunks: list[bytes] = []
        self._bytes_left = _MAX_BYTES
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
            self._end(self._decode(body), name_of(error))

    def copying(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        try:
            for chunk in chunks:
                self.add(chunk)
                yield chunk
        except Exception as error:
            self.end(error)
            raise
        self.end()

    async def copying_async(self, stream: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
        chunks = aiter(stream)
        try:
            async for chunk in chunks:
                self.add(chunk)
                yield chunk
        except Exception as error:
            self.end(error)
            raise
        finally:
            if isinstance(chunks, AsyncGenerator):
                await chunks.aclose()
        self.end()


def inflated(body: bytes) -> bytes:
    """A body decompressed, if it is in gzip or zlib's format."""
    with suppress(zlib.error):
        return zlib.decompressobj(_GZIP_OR_ZLIB).decompress(body, _MAX_BYTES)
    return body


def salvaged(pieces: Iterable[bytes]) -> bytes:
    """What a decompressor gives before it fails. SDKs stop reading at the last event, before its own end."""
    body = bytearray()
    with suppress(Exception):
        for piece in pieces:
            body += piece
            if len(body) > _MAX_BYTES:
                break
    return bytes(body)
