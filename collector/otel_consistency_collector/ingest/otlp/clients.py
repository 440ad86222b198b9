"""One attempt at an export, over either transport. The specification lists what may be retried."""

import gzip
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any, cast
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import grpc
from grpc import StatusCode

from ...model.retry_after import retry_after
from .refusal import STATUS_METADATA, retry_delay
from .signals import SIGNALS, Signal

TIMEOUT_SECONDS = 10

_LONGEST_RESPONSE = 4 * 2**20
_RETRIED_HTTP = (429, 502, 503, 504)
_RETRIED_GRPC = (
    StatusCode.UNAVAILABLE,
    StatusCode.CANCELLED,
    StatusCode.DEADLINE_EXCEEDED,
    StatusCode.ABORTED,
    StatusCode.OUT_OF_RANGE,
    StatusCode.DATA_LOSS,
)


class Failure(Exception):
    """Its text is safe to log: it quotes no address, header or reply."""

    def __init__(self, what: str, *, retryable: bool, retry_after: float = 0) -> None:
        super().__init__(what)
        self.retryable = retryable
        self.retry_after = retry_after


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would turn the POST into a GET, and take the headers' keys to another host."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class HttpClient:
    def __init__(self, endpoint: str, headers: Mapping[str, str], signal: Signal) -> None:
        url = urlsplit(endpoint)
        base = url.path.rstrip("/")
        for known in SIGNALS:
            base = base.removesuffix(known.path)
        self._url = url._replace(path=base + signal.path).geturl()
        self._headers = {**headers, "Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}
        self._opener = build_opener(_NoRedirects)

    def export(self, body: bytes) -> bytes:
        try:
            request = Request(self._url, gzip.compress(body, 1), self._headers)
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return bytes(response.read(_LONGEST_RESPONSE))
        except HTTPError as error:
            error.close()
            headers = {name.lower(): value for name, value in error.headers.items()}
            raise Failure(
                f"it answered {error.code}",
                retryable=error.code in _RETRIED_HTTP,
                retry_after=retry_after(headers, time.time()),
            ) from None
        except (OSError, HTTPException) as error:
            cause = type(getattr(error, "reason", error)).__name__
            raise Failure(f"it can't be reached ({cause})", retryable=True) from None
        except ValueError:
            raise Failure("its address or a header is not valid", retryable=False) from None

    def close(self) -> None:
        self._opener.close()


class GrpcClient:
    def __init__(self, endpoint: str, headers: Mapping[str, str], signal: Signal) -> None:
        url = urlsplit(endpoint)
        if url.scheme == "https":
            self._channel = grpc.secure_channel(url.netloc, grpc.ssl_channel_credentials())
        else:
            self._channel = grpc.insecure_channel(url.netloc)
        self._call: grpc.UnaryUnaryMultiCallable[bytes, bytes]
        self._call = self._channel.unary_unary(f"/{signal.service}/Export")
        self._metadata = tuple((name.lower(), value) for name, value in headers.items())

    def export(self, body: bytes) -> bytes:
        try:
            return self._call(body, TIMEOUT_SECONDS, self._metadata, compression=grpc.Compression.Gzip)
        except grpc.RpcError as error:
            code, metadata = error.code(), dict(cast(Any, error.trailing_metadata()) or ())
            delay = retry_delay(metadata.get(STATUS_METADATA, b""))
            # Without RetryInfo, this code means that the batch is too large.
            is_throttled = code is StatusCode.RESOURCE_EXHAUSTED and delay is not None
            raise Failure(
                f"it answered {code.name}",
                retryable=code in _RETRIED_GRPC or is_throttled,
                retry_after=delay or 0,
            ) from None
        except ValueError:
            raise Failure("a header is not valid", retryable=False) from None

    def close(self) -> None:
        self._channel.close()
