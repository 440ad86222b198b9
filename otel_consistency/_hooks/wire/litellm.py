"""LiteLLM's Rust route, which no Python HTTP library sees. It tells its logger what it sends and gets."""

import json
import weakref
from contextvars import ContextVar
from types import ModuleType
from typing import Any

from ..._apis import routes
from ..._content import Capture
from ..._faults import suppress_and_log
from ..patches import Patches, Wrapper
from ..streams import BodyBuffer, name_of
from .call import Call, begin
from .transport import Request, address_of, lowered

_recording = suppress_and_log("record a call on LiteLLM's Rust route")
_running: ContextVar["_Execution | None"] = ContextVar("otel_consistency.litellm", default=None)


def install(patches: Patches, capture: Capture) -> None:
    def execution(original: Wrapper, native: Any) -> Any:
        return _Execution(original(native), capture)

    def callbacks(module: ModuleType) -> None:
        patches.wrap(module, "pre_call", _pre_call)
        patches.wrap(module, "record_response", _record_response)

    patches.when_imported("litellm.rust_bridge.execution", lambda m: patches.wrap(m, "_execution", execution))
    patches.when_imported("litellm.rust_bridge.host.callbacks_legacy_python", callbacks)


class _Execution:
    """Stands in for the coroutine that the extension gives LiteLLM to drive. The agent never sees it."""

    def __init__(self, native: Any, capture: Capture) -> None:
        self._native, self._capture = native, capture
        self._call: Call | None = None
        self._buffer: BodyBuffer | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)

    def send(self, value: object) -> Any:
        return self._resume(self._native.send, value)

    def throw(self, error: BaseException) -> Any:
        return self._resume(self._native.throw, error)

    def close(self) -> None:
        self._end(None)
        self._native.close()

    def _resume(self, method: Wrapper, value: object) -> Any:
        token = _running.set(self)
        try:
            step = method(value)
        except BaseException as error:
            self._end(None if name_of(error) == "StreamClosed" else error)
            raise
        finally:
            _running.reset(token)
        if self._buffer and isinstance(chunk := getattr(step, "chunk", None), bytes):
            self._buffer.add(chunk)
        return step

    def on_request(self, details: dict[str, Any]) -> None:
        """Begins the call with the body as LiteLLM logs it. The very bytes come only with a response."""
        url = details["api_base"]
        if route := routes.find(url):
            content = json.dumps(details["complete_input_dict"], separators=(",", ":")).encode()
            request = Request(route, *address_of(url), lowered(details.get("headers")), content)
            self._call = begin(request, self._capture)

    def on_response(self, status: int, body: str, is_stream: bool, sent: Any) -> None:
        if not (call := self._call) or not 200 <= status < 300:
            return
        self._call = None
        if sent:
            call.request = call.request._replace(content=sent[2])
        if is_stream:
            self._buffer = BodyBuffer(call.end)
            weakref.finalize(self, self._buffer.end)
        else:
            call.end(body.encode())

    def _end(self, error: BaseException | None) -> None:
        call, self._call = self._call, None
        if self._buffer:
            self._buffer.end(error)
        elif call:
            with _recording:
                call.end(None, str(getattr(error, "status_code", "") or name_of(error)))


def _pre_call(original: Wrapper, /, *args: Any) -> Any:
    result = original(*args)  # First, since a callback may change the body.
    if execution := _running.get():
        with _recording:
            execution.on_request(args[3])
    return result


def _record_response(original: Wrapper, /, *args: Any) -> Any:
    if execution := _running.get():
        with _recording:
            _, status, _, body, is_stream, sent = args
            execution.on_response(status, body, is_stream, sent)
    return original(*args)
