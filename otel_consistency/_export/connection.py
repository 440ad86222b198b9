"""One kept-alive connection to the endpoint. It follows no redirect and uses no proxy."""

import http.client
import zlib
from typing import NamedTuple

from .._settings import Endpoint

_TIMEOUT_SECONDS = 10
_MAX_RESPONSE_BYTES = 2**16
_GZIP = 31


class Response(NamedTuple):
    status: int
    retry_after: float  # Seconds. 0 where the endpoint gave none, or a date.
    body: bytes


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._headers = {"content-type": "application/x-protobuf", "user-agent": "otel-consistency"}
        self._headers |= endpoint.headers | ({"content-encoding": "gzip"} if endpoint.gzip else {})
        host, port, tls = endpoint.host, endpoint.port, endpoint.tls
        self._http = (
            http.client.HTTPSConnection(host, port, timeout=_TIMEOUT_SECONDS, context=tls)
            if tls
            else http.client.HTTPConnection(host, port, timeout=_TIMEOUT_SECONDS)
        )

    def post(self, body: bytes) -> Response:
        """Sends a body. Raises OSError or HTTPException where no response came."""
        if self._endpoint.gzip:
            body = zlib.compress(body, level=1, wbits=_GZIP)
        was_idle = self._http.sock is not None
        try:
            return self._exchange(body)
        except ConnectionError:
            if not was_idle:
                raise
            return self._exchange(body)  # The endpoint had closed the idle connection.

    def close(self) -> None:
        self._http.close()

    def _exchange(self, body: bytes) -> Response:
        try:
            self._http.request("POST", self._endpoint.path, body, self._headers)
            response = self._http.getresponse()
            data = response.read(_MAX_RESPONSE_BYTES)
        except BaseException:
            self.close()
            raise
        if not response.isclosed():
            self.close()
        wait = response.getheader("retry-after", "")
        return Response(response.status, float(wait) if wait.isdecimal() else 0, data)
