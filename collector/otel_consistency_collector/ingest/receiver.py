"""The OTLP listeners."""

import asyncio
from collections.abc import Callable
from urllib.parse import urlsplit

import grpc
from aiohttp import web
from google.protobuf.message import Message

from .. import access
from ..metrics import Meter
from ..metrics.operations import SPANS_RECEIVED, SPANS_REJECTED
from ..model import Batch, InputError
from ..settings import Settings
from ..settings.section import HostPort
from .forwarding import without_content
from .otlp import grpc as otlp_grpc
from .otlp import http as otlp_http
from .otlp.json import decode_json, parse_json
from .otlp.request_handler import RequestHandler
from .otlp.sender import OtlpSender
from .otlp.signals import LOGS, METRICS, TRACES, Signal
from .reader import Reader, Rejection

GRACE_SECONDS = 5


class Receiver:
    """`accept` is called in a worker thread, and returns once the batch is durable.

    Routes that are added to `app` before `start` get the same check of token and origin.
    """

    def __init__(self, settings: Settings, accept: Callable[[Batch], None], meter: Meter) -> None:
        self._settings = settings
        self._accept = accept
        self._meter = meter
        self._reader = Reader(settings)
        self._handler = RequestHandler(
            self._handle, max_bytes=settings.max_batch_bytes, token=settings.ingest_token, meter=meter
        )
        self._runner: web.AppRunner | None = None
        self._grpc: grpc.aio.Server | None = None
        self._forwarder: OtlpSender | None = None
        self.app = otlp_http.application(self._handler)
        self.http_address = settings.otlp_http  # Once started, with the port that was bound.
        self.grpc_address = settings.otlp_grpc
        meter.count(SPANS_RECEIVED, amount=0)
        for rejection in Rejection:
            meter.count(SPANS_REJECTED, rejection.value, amount=0)

    async def start(self) -> None:
        """Raises InputError, and then leaves nothing running."""
        settings = self._settings
        access.check_exposure(settings)
        if settings.forward_endpoint:
            headers = {name: value.get_secret_value() for name, value in settings.forward_headers.items()}
            self._forwarder = OtlpSender(
                settings.forward_endpoint, headers, "traces", self._meter, settings.forward_protocol
            )
        try:
            await self._start_http()
            await self._start_grpc()
            self._check_for_a_loop()
        except BaseException:
            await self.stop()
            raise

    async def stop(self) -> None:
        """Requests under way get a few seconds to finish. `accept` is not called once this returns."""
        runner, server, self._runner, self._grpc = self._runner, self._grpc, None, None
        async with asyncio.TaskGroup() as stopping:
            if runner:
                stopping.create_task(runner.cleanup())
            if server:
                stopping.create_task(server.stop(GRACE_SECONDS))
        await self._handler.close()
        if self._forwarder:
            await asyncio.to_thread(self._forwarder.close)

    async def _start_http(self) -> None:
        address, context = self._settings.otlp_http, access.tls_context(self._settings)
        self._runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=GRACE_SECONDS / 2)
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, address.host, address.port, ssl_context=context).start()
        except OSError as error:
            raise _cannot_listen("--otlp-http", address, error.strerror or str(error)) from None
        self.http_address = HostPort(address.host, self._runner.addresses[0][1])

    async def _start_grpc(self) -> None:
        address, cert, key = self._settings.otlp_grpc, self._settings.tls_cert, self._settings.tls_key
        server = otlp_grpc.server(self._handler)
        try:
            if cert and key:
                credentials = grpc.ssl_server_credentials([(key.read_bytes(), cert.read_bytes())])
                port = server.add_secure_port(str(address), credentials)
            else:
                port = server.add_insecure_port(str(address))
        except RuntimeError:
            raise _cannot_listen("--otlp-grpc", address, "it is in use, or not this machine's") from None
        await server.start()
        self._grpc, self.grpc_address = server, HostPort(address.host, port)

    def _check_for_a_loop(self) -> None:
        url = urlsplit(self._settings.forward_endpoint or "")
        ports = (self.http_address.port, self.grpc_address.port)
        if url.port in ports and access.is_loopback(url.hostname or ""):
            raise InputError(
                "--forward-endpoint is this process's own listener. Give the next hop's address."
            )

    def _handle(self, signal: Signal, body: bytes, is_json: bool) -> Message:
        if signal is METRICS:
            # An agent with OTEL_EXPORTER_OTLP_ENDPOINT set to us sends these too, and would log each refusal.
            return signal.response()
        if is_json:
            body = _protobuf_of(signal, body)
        batch = self._reader.traces(body) if signal is TRACES else self._reader.logs(body)
        if batch.observations or batch.fragments or batch.outcomes:
            self._accept(batch)
        self._meter.count(SPANS_RECEIVED, amount=batch.received)
        for rejection, count in batch.rejected.items():
            self._meter.count(SPANS_REJECTED, rejection.value, amount=count)
        if self._forwarder and batch.received:
            self._forwarder.send(without_content(body))
        why = "They can't be decoded, or lack a trace id of 16 bytes and a span id of 8."
        return signal.response(batch.rejected.total(), why)


def _protobuf_of(signal: Signal, body: bytes) -> bytes:
    request = decode_json(parse_json(body) if body.strip() else {})
    sent = LOGS if hasattr(request, "resource_logs") else TRACES
    if sent is not signal and request.ByteSize():
        raise InputError(f"This request belongs at {sent.path}.")
    return request.SerializeToString()


def _cannot_listen(flag: str, address: HostPort, cause: str) -> InputError:
    return InputError(f"Can't listen on {address}: {cause}. Free the port, or choose another with {flag}.")
