"""The variables that the agent's process reads. A bad one is logged, and errs towards sending less."""

import math
import os
import pkgutil
import re
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urlsplit

from ._faults import log

ENDPOINT = "OTEL_CONSISTENCY_ENDPOINT"  # An OTLP/HTTP address, with or without /v1/traces.
CAPTURE_RATE = "OTEL_CONSISTENCY_CAPTURE_RATE"  # 0 to 1. By default 1 with an endpoint, else 0.
INGEST_TOKEN = "OTEL_CONSISTENCY_INGEST_TOKEN"  # Sent as a bearer token. `serve` reads the same name.
HEADERS = "OTEL_CONSISTENCY_ENDPOINT_HEADERS"  # name=value,name=value; values are percent-encoded.
CERTIFICATE = "OTEL_CONSISTENCY_ENDPOINT_CERTIFICATE"  # A PEM file of the authorities to trust.
COMPRESSION = "OTEL_CONSISTENCY_ENDPOINT_COMPRESSION"  # gzip or none. By default gzip, except on loopback.
REDACT_HOOK = "OTEL_CONSISTENCY_REDACT_HOOK"  # module:function, from text to text.
HTTP_HOOKS = "OTEL_CONSISTENCY_HTTP_HOOKS"  # true or false. By default true.
QUEUE_BYTES = "OTEL_CONSISTENCY_QUEUE_BYTES"  # Of spans that wait for the endpoint. By default 128 MiB.
DOCTOR_LOG = "OTEL_CONSISTENCY_DOCTOR_LOG"  # A file for our log. `doctor -- COMMAND` sets it, and reads it.
INJECT_GUIDELINES = "OTEL_CONSISTENCY_INJECT_GUIDELINES"  # true or false. By default false.
GUIDELINES_ENDPOINT = "OTEL_CONSISTENCY_GUIDELINES_ENDPOINT"  # Of `serve`, where ENDPOINT is a Collector's.
GUIDELINES_WAIT = "OTEL_CONSISTENCY_GUIDELINES_WAIT"  # Seconds that a run waits for them. By default 0.5.

Redact = Callable[[str], str]

_DEFAULT_QUEUE_BYTES, _LEAST_QUEUE_BYTES = 128 * 2**20, 2**20
_TRACES_PATH = "/v1/traces"
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")


class _BadSetting(Exception):
    """A variable that can't be used. The text names it and the fix, never the value: it may be secret."""


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    host: str
    port: int
    path: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    tls: ssl.SSLContext | None
    gzip: bool


@dataclass(frozen=True, kw_only=True)
class Settings:
    endpoint: Endpoint | None = None
    capture_rate: float = 0.0
    redact: Redact | None = None
    http_hooks: bool = False
    queue_bytes: int = _DEFAULT_QUEUE_BYTES
    inject_guidelines: bool = False
    guidelines_endpoint: Endpoint | None = None
    guidelines_wait: float = 0.0


def read_settings(redact: Redact | None) -> Settings:
    endpoint = None
    try:
        if _variable(ENDPOINT) and _variable("OTEL_SDK_DISABLED").lower() == "true":
            raise _BadSetting(f"OTEL_SDK_DISABLED is true, so {ENDPOINT} is not used")
        endpoint = _endpoint(ENDPOINT)
        return Settings(
            endpoint=endpoint,
            capture_rate=_capture_rate(default=1.0 if endpoint else 0.0),
            redact=redact or _named_hook(),
            http_hooks=_switch(HTTP_HOOKS, default=True),
            queue_bytes=_queue_bytes(),
            inject_guidelines=_switch(INJECT_GUIDELINES, default=False),
            guidelines_endpoint=_endpoint(GUIDELINES_ENDPOINT) or endpoint,
            guidelines_wait=_guidelines_wait(),
        )
    except _BadSetting as problem:
        log.error("otel-consistency: %s. No request is captured until that is put right.", problem)
        return Settings(endpoint=endpoint, http_hooks=not _variable(HTTP_HOOKS))


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _number(name: str, default: float) -> float:
    try:
        return float(_variable(name) or default)
    except ValueError:
        return math.nan


def _capture_rate(default: float) -> float:
    if not 0 <= (rate := _number(CAPTURE_RATE, default)) <= 1:
        raise _BadSetting(f"{CAPTURE_RATE} must be a number from 0 to 1, such as 0.1")
    return rate


def _queue_bytes() -> int:
    if not _LEAST_QUEUE_BYTES <= (size := _number(QUEUE_BYTES, _DEFAULT_QUEUE_BYTES)) < math.inf:
        raise _BadSetting(f"{QUEUE_BYTES} must be a number of bytes, at least {_LEAST_QUEUE_BYTES}")
    return int(size)


def _switch(name: str, default: bool) -> bool:
    choice = _variable(name).lower() or str(default).lower()
    if choice not in ("true", "1", "false", "0"):
        raise _BadSetting(f"{name} must be true or false")
    return choice in ("true", "1")


def _guidelines_wait() -> float:
    if not 0 < (seconds := _number(GUIDELINES_WAIT, 0.5)) <= 10:
        raise _BadSetting(f"{GUIDELINES_WAIT} must be seconds, above 0 and up to 10, such as 0.5")
    return seconds


def _named_hook() -> Redact | None:
    name = _variable(REDACT_HOOK)
    if not name:
        return None
    if not re.fullmatch(r"[\w.]+[:.][\w.]+", name):
        raise _BadSetting(f"{REDACT_HOOK} must name a function, such as my_app.privacy:redact")
    hook: Redact | None = None

    # Imported on first use: under `opentelemetry-instrument` we start before the app's own path is set.
    def redact(text: str) -> str:
        nonlocal hook
        hook = hook or pkgutil.resolve_name(name)
        return hook(text)

    return redact


def _endpoint(name: str) -> Endpoint | None:
    address = _variable(name)
    if not address:
        return None
    try:
        url = urlsplit(address if "://" in address else f"http://{address}")
        port = url.port or {"http": 80, "https": 443}[url.scheme]
        if url.scheme not in ("http", "https") or not url.hostname or not re.fullmatch(r"[!-~]+", address):
            raise ValueError
    except (KeyError, ValueError):
        raise _BadSetting(f"{name} must be an HTTP address, such as http://localhost:4318") from None
    if url.username is not None:
        raise _BadSetting(f"{name} must hold no user name or password; use {INGEST_TOKEN} or {HEADERS}")
    path = url.path.rstrip("/").removesuffix(_TRACES_PATH) + _TRACES_PATH
    path += f"?{url.query}" if url.query else ""
    return Endpoint(
        host=url.hostname, port=port, path=path, headers=_headers(), tls=_tls(url), gzip=_gzip(url.hostname)
    )


def _headers() -> dict[str, str]:
    pairs = (pair.partition("=") for pair in _variable(HEADERS).split(",") if pair.strip())
    headers = {name.strip().lower(): unquote(value.strip()) for name, _, value in pairs}
    if token := _variable(INGEST_TOKEN):
        headers["authorization"] = f"Bearer {token}"
    if not all(re.fullmatch(r"[a-z0-9_.-]+=[ -~]+", f"{name}={value}") for name, value in headers.items()):
        raise _BadSetting(f"{HEADERS} must be name=value,name=value, and it and {INGEST_TOKEN} plain ASCII")
    return headers


def _tls(url: SplitResult) -> ssl.SSLContext | None:
    if url.scheme != "https":
        return None
    try:
        return ssl.create_default_context(cafile=_variable(CERTIFICATE) or None)
    except OSError:
        raise _BadSetting(f"{CERTIFICATE} must be the path of a readable PEM file") from None


def _gzip(host: str) -> bool:
    # On loopback, compressing costs the agent's CPU and saves nothing.
    choice = _variable(COMPRESSION).lower() or ("none" if _LOOPBACK.fullmatch(host) else "gzip")
    if choice not in ("gzip", "none"):
        raise _BadSetting(f"{COMPRESSION} must be gzip or none")
    return choice == "gzip"
