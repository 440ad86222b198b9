"""Hooks the HTTP libraries, for all the SDKs that have no hook of their own.

Each library is a `transport`. A request that is a model's becomes a `call`, and `retries` joins its attempts.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from types import ModuleType
from typing import Any

from ..._content import Capture
from ..._faults import suppress_and_log
from .. import nesting
from ..patches import Patches, Wrapper
from . import aiohttp, httpx, litellm, lm15, urllib3
from .call import Call, begin
from .transport import Transport

_TRANSPORTS: dict[str, Transport] = {
    "httpx": httpx,
    "httpx2": httpx,
    "aiohttp": aiohttp,
    "urllib3": urllib3,
    "dspy._vendor.lm15.transports": lm15,
    "lm15.transports": lm15,
}

_recording = suppress_and_log("record a model call")


def install(patches: Patches, capture: Capture) -> None:
    def started(transport: Transport, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
        if not nesting.is_inside_call():
            with _recording:
                return begin(transport.request(*args, **kwargs), capture)
        return None

    def send(transport: Transport, original: Wrapper, /, *args: Any, **kwargs: Any) -> Any:
        if not (call := started(transport, args, kwargs)):
            return original(*args, **kwargs)
        with call:
            response = original(*args, **kwargs)
        return _followed(transport, call, response)

    def send_async(transport: Transport, original: Wrapper, /, *args: Any, **kwargs: Any) -> Any:
        call, sending = started(transport, args, kwargs), original(*args, **kwargs)
        return _awaited(transport, call, sending) if call else sending

    wrap_senders(patches, send, send_async)
    for name, transport in _TRANSPORTS.items():
        patches.when_imported(name, partial(transport.install, patches))
    litellm.install(patches, capture)


def wrap_senders(patches: Patches, send: Callable[..., Any], send_async: Callable[..., Any]) -> None:
    """Wraps each library's way of sending. The wrappers get the transport, then what any wrapper gets."""

    def patch(transport: Transport, module: ModuleType) -> None:
        for owner, name, is_async in transport.senders(module):
            patches.wrap(owner, name, partial(send_async if is_async else send, transport))

    for name, transport in _TRANSPORTS.items():
        patches.when_imported(name, partial(patch, transport))


async def _awaited(transport: Transport, call: Call, sending: Awaitable[Any]) -> Any:
    with call:
        response = await sending
    return _followed(transport, call, response)


def _followed(transport: Transport, call: Call, response: Any) -> Any:
    with _recording:
        status = transport.status(response)
        transport.follow(response, call.end if 200 <= status < 300 else call.fail(str(status)))
    return response
