"""OTLP over HTTP."""

from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from grpc import StatusCode

from .refusal import RETRY_SECONDS, Cause, Refusal, status_of
from .request_handler import RequestHandler
from .signals import SIGNALS, Signal

JSON = "application/json"
PROTOBUF = "application/x-protobuf"

_HEADERS = {
    Cause.UNAVAILABLE: {"Retry-After": str(RETRY_SECONDS)},
    Cause.UNAUTHENTICATED: {"WWW-Authenticate": "Bearer"},
}


def application(otlp: RequestHandler) -> web.Application:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            # A page's POST always has an Origin, even after DNS rebinding. An exporter's has none.
            if "Origin" in request.headers:
                raise Refusal(Cause.BROWSER, "Web pages may not post here. Send through a Collector.")
            otlp.authenticate(request.headers.get("Authorization"))
            if error := request.match_info.http_exception:
                wrong_way = status_of(StatusCode.UNIMPLEMENTED, "POST OTLP to /v1/traces or /v1/logs.")
                return _reply(request, wrong_way, error.status)
            return await handler(request)
        except Refusal as refusal:
            otlp.count(refusal)
            response = _reply(request, refusal.status(), refusal.cause.http_status)
            response.headers.update(_HEADERS.get(refusal.cause, {}))
            return response

    # aiohttp would inflate a body before we have made room for it.
    app = web.Application(middlewares=[guard], handler_args={"auto_decompress": False})
    for signal in SIGNALS:
        app.router.add_post(signal.path, partial(_export, otlp, signal))
    return app


async def _export(handler: RequestHandler, signal: Signal, request: web.Request) -> web.Response:
    if request.content_type not in (JSON, PROTOBUF, "application/protobuf"):
        raise Refusal(Cause.UNSUPPORTED_MEDIA, f"Set Content-Type to {PROTOBUF} or {JSON}.")
    handler.check_size(request.content_length or 0)
    chunks = _body(request)
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding in ("gzip", "x-gzip", "deflate"):
        chunks = handler.inflated(chunks)
    elif encoding not in ("", "identity", "none"):
        raise Refusal(Cause.UNSUPPORTED_MEDIA, "Compress with gzip, or not at all.")
    return _reply(request, await handler.take(signal, chunks, is_json=request.content_type == JSON))


async def _body(request: web.Request) -> AsyncIterator[bytes]:
    try:
        async for chunk in request.content.iter_any():
            yield chunk
    except (OSError, HttpProcessingError, web.RequestPayloadError):
        raise Refusal(Cause.UNDECODABLE, "The body ends too early.") from None


def _reply(request: web.Request, message: Message, status: int = 200) -> web.Response:
    if request.content_type == JSON:
        return web.Response(
            status=status, body=MessageToJson(message, indent=None).encode(), content_type=JSON
        )
    return web.Response(status=status, body=message.SerializeToString(), content_type=PROTOBUF)
