"""What both transports do with a request: wait for room, inflate it within a limit, hand it to a worker."""

import asyncio
import logging
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from io import BytesIO

from google.protobuf.message import Message
from pydantic import SecretStr

from ...access import bearer_matches
from ...metrics import Meter
from ...metrics.operations import BATCHES_REJECTED
from ...model import InputError, Unavailable
from .refusal import Cause, Refusal
from .signals import Signal

log = logging.getLogger(__name__)

# Memory is bounded by two lanes. A request moves from the first to the second when it outgrows it.
SMALL_BYTES = 2**19
SMALL_AT_ONCE = 32
LARGE_AT_ONCE = 2  # One is decoded while the next arrives.
PATIENCE_SECONDS = 8.0  # Under the 10 s after which exporters give up, so that they hear "retry".
UPLOAD_SECONDS = 60.0

Handler = Callable[[Signal, bytes, bool], Message]
"""Takes a signal, a body and whether that is JSON. It blocks, and returns the response."""


class RequestHandler:
    def __init__(self, handle: Handler, *, max_bytes: int, token: SecretStr | None, meter: Meter) -> None:
        self.max_bytes = max_bytes
        self._handle = handle
        self._token = token
        self._meter = meter
        self._small = asyncio.Semaphore(SMALL_AT_ONCE)
        self._large = asyncio.Semaphore(LARGE_AT_ONCE)
        self._small_workers = ThreadPoolExecutor(3, "ingest")
        self._large_worker = ThreadPoolExecutor(1, "ingest-large")
        for cause in Cause:
            meter.count(BATCHES_REJECTED, cause.label, amount=0)

    def authenticate(self, authorization: str | None) -> None:
        if not bearer_matches(authorization, self._token):
            raise Refusal(Cause.UNAUTHENTICATED, "Send the ingest token as `Authorization: Bearer TOKEN`.")

    def check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise Refusal(
                Cause.TOO_LARGE,
                f"The request is over {self.max_bytes} bytes. Send less at once, or raise --max-batch-bytes.",
            )

    def count(self, refusal: Refusal) -> None:
        self._meter.count(BATCHES_REJECTED, refusal.cause.label)

    async def take(
        self, signal: Signal, chunks: AsyncIterator[bytes], *, is_json: bool = False, whole: bool = False
    ) -> Message:
        """Raises Refusal. `whole` says that the body comes as one chunk, whose size can't be known before."""
        async with AsyncExitStack() as small_lane, AsyncExitStack() as large_lane:
            await _enter(self._small, small_lane)
            if whole:
                await _enter(self._large, large_lane)
            body = await self._read(chunks, None if whole else large_lane)
            is_small = len(body) <= SMALL_BYTES
            if is_small:
                await large_lane.aclose()
            workers = self._small_workers if is_small else self._large_worker
            return await asyncio.wrap_future(workers.submit(self._work, signal, body, is_json))

    async def close(self) -> None:
        for workers in (self._small_workers, self._large_worker):
            await asyncio.to_thread(workers.shutdown, cancel_futures=True)

    async def _read(self, chunks: AsyncIterator[bytes], large_lane: AsyncExitStack | None) -> bytes:
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                with BytesIO() as body:  # Unlike joining chunks, it needs no second copy.
                    async for chunk in chunks:
                        body.write(chunk)
                        self.check_size(body.tell())
                        if body.tell() > SMALL_BYTES and large_lane is not None:
                            await _enter(self._large, large_lane)
                            large_lane = None
                    return body.getvalue()
        except TimeoutError:
            raise Refusal(Cause.UNAVAILABLE, "The body took too long to arrive.") from None

    def _work(self, signal: Signal, body: bytes, is_json: bool) -> Message:
        try:
            return self._handle(signal, body, is_json)
        except InputError as error:
            raise Refusal(Cause.UNDECODABLE, str(error)) from None
        except Unavailable as error:
            raise Refusal(Cause.UNAVAILABLE, str(error) or "The batch can't be stored now.") from None
        except Exception:
            # A 500 would make the sender drop the batch, and whatever this is may pass.
            log.exception("A batch could not be stored; its sender was told to retry.")
            raise Refusal(
                Cause.UNAVAILABLE, "The batch could not be stored. The log has the cause."
            ) from None

    async def inflated(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """Gzip or zlib, a slice at a time, so that a bomb is refused as it reaches the limit."""
        inflater, size = _Inflater(), 0
        async for chunk in chunks:
            size += len(chunk)
            self.check_size(size)
            for piece in inflater.feed(chunk):
                yield piece
                await asyncio.sleep(0)
        if size and not inflater.finished:
            raise Refusal(Cause.UNDECODABLE, "The compressed body ends too early.")


async def _enter(lane: asyncio.Semaphore, held: AsyncExitStack) -> None:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await held.enter_async_context(lane)
    except TimeoutError:
        raise Refusal(Cause.UNAVAILABLE, "Too many requests are waiting.") from None


class _Inflater:
    _GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
    _SLICE_BYTES = 2**18

    def __init__(self) -> None:
        self._stream = zlib.decompressobj(self._GZIP_OR_ZLIB)

    @property
    def finished(self) -> bool:
        return self._stream.eof

    def feed(self, data: bytes) -> Iterator[bytes]:
        pending = bool(data)
        while pending:
            if self._stream.eof:  # Gzip may have several members.
                self._stream = zlib.decompressobj(self._GZIP_OR_ZLIB)
            try:
                piece = self._stream.decompress(data, self._SLICE_BYTES)
            except zlib.error:
                raise Refusal(Cause.UNDECODABLE, "The body is not compressed as it claims to be.") from None
            data = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail
            pending = bool(data) or (len(piece) == self._SLICE_BYTES and not self._stream.eof)
            yield piece
