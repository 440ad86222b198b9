"""Puts a run's guidelines into its requests, at the highest layer that we hook and before any signing.

Install it after the hooks that record, so that steps are recorded with their guidelines.
"""

import copy
import inspect
import json
from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

from opentelemetry import trace

from .. import _scope
from .._apis import BY_PATH, Api, Json, routes
from .._faults import suppress_and_log, warn_once
from .._guidelines.injection import Injection, Injector
from .._step import REPLAY_HEADER, is_in_replay, is_suppressed
from . import clients, nesting, wire
from .patches import Patches, Wrapper
from .wire.call import body_of
from .wire.transport import Arguments, Transport, content_of, lowered

_DIGESTS = ("x-amz-date", "x-amz-content-sha256", "content-digest", "content-md5", "digest", "signature")

_injecting = suppress_and_log("add guidelines to a request")


class _Outgoing(NamedTuple):
    """A model request at one layer."""

    api: Api
    body: Json
    headers: Mapping[str, Any]
    changed: Callable[[Json], Arguments]  # The layer's arguments, with some fields of the body replaced.
    status: Callable[[Any], object] = lambda result: None  # Where the layer returns a refusal, not raises it.
    discard: Callable[[Any, bool], Any] = lambda result, is_async: None


Read = Callable[..., _Outgoing | None]  # Takes a layer's arguments.


def install(patches: Patches, injector: Injector, has_http_hooks: bool) -> None:
    send, send_async = partial(_send, injector), partial(_send_async, injector)

    def sdk(module: ModuleType) -> None:
        clients.wrap_requests(patches, module, partial(send, _of_sdk), partial(send_async, _of_sdk))

    def botocore(module: ModuleType) -> None:
        patches.wrap(module.Endpoint, "_send_request", partial(send, _of_botocore))

    def at_wire(wrapper: Wrapper, transport: Transport, /, *args: Any, **kwargs: Any) -> Any:
        return wrapper(partial(_of_transport, transport), *args, **kwargs)

    for name in clients.MODULES:
        patches.when_imported(name, sdk)
    if has_http_hooks:
        patches.when_imported("botocore.endpoint", botocore)
        wire.wrap_senders(patches, partial(at_wire, send), partial(at_wire, send_async))


def _send(injector: Injector, read: Read, original: Wrapper, /, *args: Any, **kwargs: Any) -> Any:
    if not (found := _plan(injector, read, (args, kwargs))):
        return original(*args, **kwargs)
    outgoing, injection = found
    assignment = injection.lookup.wait()

    def attempt(changes: Json) -> Any:
        given = _arguments(outgoing, changes, (args, kwargs))
        with injection.scope(assignment):
            return original(*given[0], **given[1])

    try:
        result = attempt(injection.changes(assignment))
    except Exception as error:
        if not (changes := injection.changes_after(getattr(error, "status_code", None), assignment)):
            raise
    else:
        if not (changes := injection.changes_after(outgoing.status(result), assignment)):
            return result
        outgoing.discard(result, False)
    return attempt(changes)


async def _send_async(injector: Injector, read: Read, original: Wrapper, /, *args: Any, **kwargs: Any) -> Any:
    if not (found := _plan(injector, read, (args, kwargs))):
        return await original(*args, **kwargs)
    outgoing, injection = found
    assignment = await injection.lookup.wait_async()

    async def attempt(changes: Json) -> Any:
        given = _arguments(outgoing, changes, (args, kwargs))
        with injection.scope(assignment):
            return await original(*given[0], **given[1])

    try:
        result = await attempt(injection.changes(assignment))
    except Exception as error:
        if not (changes := injection.changes_after(getattr(error, "status_code", None), assignment)):
            raise
    else:
        if not (changes := injection.changes_after(outgoing.status(result), assignment)):
            return result
        if inspect.isawaitable(closing := outgoing.discard(result, True)):
            await closing
    return await attempt(changes)


def _plan(injector: Injector, read: Read, arguments: Arguments) -> tuple[_Outgoing, Injection] | None:
    if _scope.current().on_reply or nesting.is_inside_call():  # A higher layer has been here.
        return None
    with _injecting:
        outgoing = read(*arguments[0], **arguments[1])
        if outgoing and not is_suppressed() and not _is_replay(outgoing.headers):
            injection = injector.plan(outgoing.api, outgoing.body)
            return (outgoing, injection) if injection else None
    return None


def _is_replay(headers: Mapping[str, Any]) -> bool:
    """Whether this is one of our replays, which a gateway must pass on as it is."""
    return REPLAY_HEADER in headers or is_in_replay(trace.get_current_span().get_span_context().trace_id)


def _arguments(outgoing: _Outgoing, changes: Json, unchanged: Arguments) -> Arguments:
    with _injecting:
        return outgoing.changed(changes) if changes else unchanged
    return unchanged


def _of_sdk(client: Any, /, cast_to: Any, options: Any, *rest: Any, **keywords: Any) -> _Outgoing | None:
    def changed(changes: Json) -> Arguments:
        own = copy.copy(options)
        own.json_data = {**options.json_data, **changes}
        if options.extra_json:  # It would overwrite a field of the same name.
            own.extra_json = {name: changes.get(name, value) for name, value in options.extra_json.items()}
        return (client, cast_to, own, *rest), keywords

    api = BY_PATH.get(options.url.partition("?")[0])
    if not api or options.method.lower() != "post":
        return None
    body = {**(options.json_data or {}), **(options.extra_json or {})}
    return _Outgoing(api, body, lowered(options.headers or {}), changed) if body else None


def _of_botocore(endpoint: Any, /, request_dict: Json, operation_model: Any) -> _Outgoing | None:
    def changed(changes: Json) -> Arguments:
        return (endpoint, request_dict | {"body": _encoded(body | changes)}, operation_model), {}

    if operation_model.service_model.service_name != "bedrock-runtime":
        return None
    if not (route := routes.find(request_dict["url"])):
        return None
    body = body_of(content_of(request_dict["body"]))
    api, headers = routes.api_of(route, body), lowered(request_dict["headers"])
    return _Outgoing(api, body, headers, changed, lambda result: result[0].status_code) if api else None


def _of_transport(transport: Transport, /, *args: Any, **kwargs: Any) -> _Outgoing | None:
    def changed(changes: Json) -> Arguments:
        return transport.with_content(_encoded(body | changes), *args, **kwargs)

    if not (request := transport.request(*args, **kwargs)):
        return None
    body = body_of(request.content)
    if not body or not (api := routes.api_of(request.route, body)):
        return None
    if any(name in request.headers for name in _DIGESTS):
        warn_once(f"a signed request to {request.host} got no guidelines. Add them with guidelines().")
        return None
    return _Outgoing(api, body, request.headers, changed, transport.status, transport.discard)


def _encoded(body: Json) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()
