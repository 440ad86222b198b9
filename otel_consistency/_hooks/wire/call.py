"""A model call that was seen at the wire."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from types import TracebackType

from opentelemetry import context

from ... import _attributes as names
from ... import _scope
from ..._apis import Api, Json, ollama, ollama_generate, routes
from ..._apis.reply import rejection
from ..._attributes import Attributes
from ..._content import Capture
from ..._faults import suppress_and_log
from ..._step import REPLAY_HEADER, Step, is_suppressed
from .. import gaps, nesting, other_instrumentors, streams
from . import retries
from .transport import Request

_COMPRESSED = (b"\x1f\x8b", b"\x78")  # How gzip and zlib begin, and no JSON does.

_UNSUPPORTED = "that API can't be replayed. Use one that docs/instrumentation.md lists."
_UNREADABLE = "their body is sent from a file or a generator. Pass it as bytes."

_OLLAMA_PORT = 11434

_ollama_servers: set[tuple[str, int]] = set()  # Those that have answered as Ollama does.
_recording = suppress_and_log("record a model call")


def begin(request: Request | None, capture: Capture) -> "Call | None":
    """The call that a request makes, if it asks a model for a decision."""
    if request is None or is_suppressed():
        return None
    if request.content is None:
        if request.route.kind in ("chat", "gemini", "converse"):  # Routes that no other service has.
            gaps.report_call(request.host, request.route.path, _UNREADABLE)
        return None
    if request.content.startswith(_COMPRESSED):
        request = request._replace(content=streams.inflated(request.content))
    body = body_of(request.content)
    if body and (api := routes.api_of(request.route, body)):
        return Call(request, api, body, capture)
    if routes.is_unsupported_call(request.route, body):
        gaps.report_call(request.host, request.route.path, _UNSUPPORTED)
    return None


def body_of(content: bytes | None) -> Json:
    try:
        body = json.loads(content or b"")
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


class Call:
    """One attempt. Its span is made when it ends, as a retry may yet take its place."""

    def __init__(self, request: Request, api: Api, body: Json, capture: Capture) -> None:
        self.request, self._api, self._body, self._capture = request, api, body, capture
        self._scope = scope = _scope.current()
        if scope.invocation:  # As things stand now: by the end of a stream, the framework may have moved on.
            self._scope = replace(scope, tags=dict(scope.tags), site=scope.site_of(api, body))
        self._context = context.get_current()
        self._key = retries.key(request, scope)
        self._started = retries.resume(self._key) or time.time_ns()
        self._rejection = ""

    def __enter__(self) -> None:
        self._mark = nesting.Mark()  # Not this call, whose bodies a connection's context would keep.
        self._token = nesting.current.set(self._mark)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._mark.is_open = False
        with suppress(ValueError):  # An abandoned coroutine is closed from some other context.
            nesting.current.reset(self._token)
        if error is not None:
            with _recording:
                self.end(None, streams.name_of(error))

    def fail(self, status: str) -> streams.End:
        """Gives what takes the body of a reply that is no success, which may tell of a malformed call."""

        def read(body: bytes, error: str) -> None:
            self._rejection = rejection(body)
            if not may_be_retried:
                self.end(None, status)

        if may_be_retried := retries.may_follow(status):
            self.end(None, status)  # At once: a client may retry without reading the body.
        return read

    def end(self, response: bytes | None, error: str = "") -> None:
        """`error` is an exception's type, or the status of a reply that is no success."""
        if self._api in (ollama, ollama_generate) and not _is_ollama(self.request, response):
            return
        ended = time.time_ns()

        def record() -> None:
            token = context.attach(self._context)  # The call's parent span, wherever the call has ended.
            try:
                self._record(response, self._rejection or error, ended)
            finally:
                context.detach(token)

        if retries.may_follow(error):
            retries.hold(self._key, self._started, len(self.request.content or b""), record)
        else:
            record()

    def _record(self, response: bytes | None, error: str, ended: int) -> None:
        request = self.request
        server: Attributes = {
            names.PROVIDER: request.route.provider,
            names.SERVER_ADDRESS: names.tag(request.host),
            names.SERVER_PORT: request.port,
            names.REQUEST_MODEL: request.route.model,
        }
        step = Step(
            self._api,
            self._body,
            server=server,
            scope=self._scope,
            capture=self._capture,
            reports_usage=other_instrumentors.is_usage_ours_to_report(),
            started=self._started,
        )
        step.sent(request.content or b"", request.route, REPLAY_HEADER in request.headers)
        step.end(response, error, ended)


def _is_ollama(request: Request, response: bytes | None) -> bool:
    """Many an app has a route of its own called /api/chat, and sends it a model and messages."""
    server = request.host, request.port
    if response and b'"done"' in response:
        _ollama_servers.add(server)
        return True
    return request.port == _OLLAMA_PORT or server in _ollama_servers
