"""Asks the `serve` that the options describe whether it is there, and takes spans."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection

from ..access import check_exposure, tls_context
from ..metrics import operations
from ..model import InputError
from ..settings import Settings
from ..settings.section import HostPort
from .counts import Counts
from .finding import Finding, Status

_TIMEOUT_SECONDS = 10
_MOST_BYTES = 64 * 2**20
_OWN_HOST = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def start_up(settings: Settings) -> Iterator[Finding]:
    """Why `serve` would refuse these options."""
    for check in (check_exposure, tls_context):
        try:
            check(settings)
        except InputError as error:
            for problem in str(error).splitlines():
                yield Finding("options", Status.FAIL, "`serve` would not start with these options.", problem)


def visit(settings: Settings) -> tuple[Counts | None, list[Finding]]:
    """The server's metrics, where it has any to give. Blocks."""
    where = settings.http
    try:
        status, page = _ask(settings, where, "GET", "/metrics")
    except (OSError, HTTPException) as error:
        message = f"No server answers at {where} ({type(error).__name__})."
        fix = "Start `otel-consistency serve`, or give the --http and TLS options that it has."
        return None, [Finding("server", Status.WARN, message, fix)]
    if status == 503:
        fix = "Check its database or disk. Its log has the cause."
        return None, [Finding("server", Status.FAIL, f"The server at {where} can't reach its store.", fix)]
    counts = _parsed(page)
    if counts is None:
        message = f"What answers at {where} is not otel-consistency."
        return None, [Finding("server", Status.FAIL, message, "Give the --http of `serve`, or a free port.")]
    up = Finding("server", Status.OK, f"The server at {where} is up.")
    return counts, [up, *_listeners(settings), *_token(settings)]


def _parsed(page: bytes) -> Counts | None:
    try:
        counts = Counts.of_page(page.decode())
    except ValueError:
        return None
    return None if counts.gauge(operations.BUDGET_RATE) is None else counts


def _listeners(settings: Settings) -> Iterator[Finding]:
    for flag, listener in (("--otlp-http", settings.otlp_http), ("--otlp-grpc", settings.otlp_grpc)):
        try:
            socket.create_connection(_reachable(listener), _TIMEOUT_SECONDS).close()
        except OSError:
            message = f"Nothing listens for spans at {listener}."
            yield Finding("server", Status.WARN, message, f"Give the {flag} that `serve` has.")


def _token(settings: Settings) -> Iterator[Finding]:
    """An empty export. None is sent without a token, since a guarded server would count it as refused."""
    if not settings.ingest_token:
        return
    headers = {
        "Content-Type": "application/x-protobuf",
        "Authorization": f"Bearer {settings.ingest_token.get_secret_value()}",
    }
    try:
        status, _ = _ask(settings, settings.otlp_http, "POST", "/v1/traces", headers)
    except (OSError, HTTPException):
        return
    if status == 200:
        yield Finding("server", Status.OK, "It accepts the ingest token.")
    elif status == 401:
        fix = "Give `doctor` and the agents the OTEL_CONSISTENCY_INGEST_TOKEN that `serve` has."
        yield Finding("server", Status.FAIL, "It refuses the ingest token.", fix)


def _reachable(listener: HostPort) -> HostPort:
    return HostPort(_OWN_HOST.get(listener.host, listener.host), listener.port)


def _ask(
    settings: Settings, listener: HostPort, method: str, path: str, headers: dict[str, str] | None = None
) -> tuple[int, bytes]:
    host, port = _reachable(listener)
    connection = HTTPConnection(host, port, _TIMEOUT_SECONDS)
    if settings.tls_cert:
        # The server must hold this very certificate, whose names need not include the listener's address.
        context = ssl.create_default_context(cafile=settings.tls_cert)
        context.check_hostname, context.verify_flags = False, ssl.VERIFY_X509_PARTIAL_CHAIN
        connection = HTTPSConnection(host, port, timeout=_TIMEOUT_SECONDS, context=context)
    with closing(connection):
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return response.status, response.read(_MOST_BYTES)
