"""OTLP over gRPC."""

from collections.abc import AsyncIterator
from functools import partial

import grpc

from .refusal import STATUS_METADATA, Cause, Refusal
from .request_handler import RequestHandler
from .signals import SIGNALS, Signal

_Context = grpc.aio.ServicerContext[bytes, bytes]

# The first bytes of gzip and of zlib. No OTLP message starts with either.
_COMPRESSED = (b"\x1f\x8b", b"\x78")


def server(handler: RequestHandler) -> grpc.aio.Server:
    # Export is unary. Served as a stream, which is the same on the wire, its message is not read until
    # the sender is known and there is room.
    services = [
        grpc.method_handlers_generic_handler(
            signal.service,
            {"Export": grpc.stream_unary_rpc_method_handler(partial(_export, handler, signal))},
        )
        for signal in SIGNALS
    ]
    options = [
        ("grpc.max_receive_message_length", handler.max_bytes),
        ("grpc.per_message_decompression", 0),  # We inflate, within the limit.
        ("grpc.http2.bdp_probe", 0),  # Or gRPC widens its window and buffers the requests that wait.
        ("grpc.http2.lookahead_bytes", 2**19),
        ("grpc.so_reuseport", 0),  # Or a second process would quietly take half the spans.
    ]
    return grpc.aio.server(handlers=services, options=options)


async def _export(handler: RequestHandler, signal: Signal, _: object, context: _Context) -> bytes:
    try:
        authorization = dict(context.invocation_metadata() or ()).get("authorization")
        handler.authenticate(authorization if isinstance(authorization, str) else None)
        response = await handler.take(signal, _body(handler, context), whole=True)
    except Refusal as refusal:
        handler.count(refusal)
        details = ((STATUS_METADATA, refusal.status().SerializeToString()),)
        await context.abort(refusal.cause.grpc_status, str(refusal), details)
    return response.SerializeToString()


async def _body(handler: RequestHandler, context: _Context) -> AsyncIterator[bytes]:
    message = await context.read()
    if not isinstance(message, bytes):  # gRPC itself has refused it, and says no more.
        raise Refusal(Cause.TOO_LARGE, "The request is too large.")
    if message.startswith(_COMPRESSED):
        async for piece in handler.inflated(_slices(message)):
            yield piece
    else:
        yield message


async def _slices(message: bytes, size: int = 2**16) -> AsyncIterator[bytes]:
    for start in range(0, len(message), size):
        yield message[start : start + size]
