"""Hooks the `openai` and `anthropic` SDKs, whose every call style passes through the same two methods.

`request` spans a call with all its retries. `_process_response` sees the HTTP response that ended them,
and through it the bytes that were sent. What the agent gets back is never wrapped.
"""

from collections.abc import Iterator
from types import ModuleType, TracebackType
from typing import Any

from .. import _attributes as names
from .. import _scope
from .._apis import BY_PATH, Api, routes
from .._apis.reply import rejection
from .._attributes import Attributes
from .._content import Capture
from .._faults import suppress_and_log
from .._step import REPLAY_HEADER, Step, is_suppressed
from . import nesting, other_instrumentors, streams
from .patches import Patches, Wrapper
from .wire import httpx

MODULES = ("openai._base_client", "anthropic._base_client")

_PROVIDERS = {"Azure": "azure.ai.openai", "Bedrock": "aws.bedrock", "Vertex": "gcp.vertex_ai"}

# By the identity of a client's base URL, which is its own object. Hashing that would cost more than it saves.
_servers: dict[int, tuple[object, Attributes]] = {}
_MAX_SERVERS = 256
_recording = suppress_and_log("record a model call")


def install(patches: Patches, capture: Capture) -> None:
    def request(original: Wrapper, client: Any, /, *args: Any, **kwargs: Any) -> Any:
        with _Call(client, args, kwargs, capture):
            return original(client, *args, **kwargs)

    async def request_async(original: Wrapper, client: Any, /, *args: Any, **kwargs: Any) -> Any:
        with _Call(client, args, kwargs, capture):
            return await original(client, *args, **kwargs)

    def patch(module: ModuleType) -> None:
        for base in (module.SyncAPIClient, module.AsyncAPIClient):
            patches.wrap(base, "_process_response", _process_response)
        wrap_requests(patches, module, request, request_async)

    for name in MODULES:
        patches.when_imported(name, patch)


def wrap_requests(patches: Patches, module: ModuleType, request: Wrapper, request_async: Wrapper) -> None:
    for base, wrapper in ((module.SyncAPIClient, request), (module.AsyncAPIClient, request_async)):
        # A library that came first may have copied the method to a subclass, past the base's.
        for owner in _with_subclasses(base):
            if "request" in vars(owner):
                patches.wrap(owner, "request", wrapper)


def _with_subclasses(base: type[object]) -> Iterator[type]:
    yield base
    for subclass in base.__subclasses__():
        yield from _with_subclasses(subclass)


def _process_response(original: Wrapper, client: Any, /, *args: Any, **kwargs: Any) -> Any:
    call = nesting.current.get()
    if type(call) is _Call and call.client is client:
        call.response = kwargs.get("response")
    return original(client, *args, **kwargs)


class _Call(nesting.Mark):
    """Surrounds one `request`, and records it if it asks a model for a decision."""

    def __init__(self, client: Any, args: tuple[Any, ...], kwargs: dict[str, Any], capture: Capture) -> None:
        self.client = client
        self.response: Any = None
        self._step: Step | None = None
        with _recording:
            self._options = options = args[1] if len(args) > 1 else kwargs["options"]
            api = BY_PATH.get(options.url.partition("?")[0])
            outer = nesting.current.get()
            is_seen = type(outer) is _Call and outer._options is options
            if api and not is_seen and options.method.lower() == "post" and not is_suppressed():
                self._step = _begin(api, client, options, capture)

    def __enter__(self) -> None:
        if self._step:
            self._token = nesting.current.set(self)
            self._span_token = self._step.span.attach()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if not self._step:
            return
        if kind is not GeneratorExit:  # An abandoned coroutine is closed from some other context.
            self._step.span.detach(self._span_token)
            nesting.current.reset(self._token)
        # Tasks and connections made during the call keep its context, and must not keep its bodies.
        response, self.response, self._options, self.is_open = self.response, None, None, False
        with _recording:
            _end_step(self._step, response, error)


def _begin(api: Api, client: Any, options: Any, capture: Capture) -> Step:
    body = options.json_data if isinstance(options.json_data, dict) else {}
    if options.extra_json:
        body = {**body, **options.extra_json}
    return Step(
        api,
        body,
        server=_server(client),
        scope=_scope.current(),
        capture=capture,
        reports_usage=other_instrumentors.is_usage_ours_to_report(client),
    )


def _server(client: Any) -> Attributes:
    """The provider, host and port. The rest of an address may hold a key."""
    given = getattr(client, "_configured_base_url", None) or client.base_url  # openai 3's property is slow.
    if (known := _servers.get(id(given))) is None:
        url = client.base_url
        if len(_servers) >= _MAX_SERVERS:
            _servers.clear()
        lineage = " ".join(ancestor.__name__ for ancestor in type(client).__mro__)
        sdk = "anthropic" if "Anthropic" in lineage else "openai"
        server: Attributes = {
            names.PROVIDER: next((name for word, name in _PROVIDERS.items() if word in lineage), sdk),
            names.SERVER_ADDRESS: url.host,
            names.SERVER_PORT: url.port or (443 if url.scheme == "https" else 80),
        }
        known = _servers[id(given)] = (given, server)
    return known[1]


def _end_step(step: Step, response: Any, error: BaseException | None) -> None:
    with _recording:
        if response is not None:
            request = (response.history[0] if response.history else response).request
        else:
            request = getattr(error, "request", None)
        if request is not None and hasattr(request, "_content"):
            route = routes.find(request.url.raw_path.decode()) if step.plan else None
            step.sent(request._content, route, REPLAY_HEADER in request.headers)
    if response is None or not 200 <= response.status_code < 300:
        said = getattr(getattr(error, "response", None), "_content", b"")
        step.end(None, rejection(said) or streams.name_of(error))
    elif error is not None:
        step.end(getattr(response, "_content", b""), streams.name_of(error))
    else:
        httpx.follow(response, step.end)
