"""Adds a run's guidelines to its requests. Only installed when the user turns injection on."""

import copy
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from opentelemetry import trace
from opentelemetry.instrumentation.utils import is_instrumentation_enabled

from .. import _scope
from .._apis import BY_PATH, Api, Json
from .._faults import suppress_and_log
from .._hooks import Patches, clients
from .._hooks.patches import Wrapper
from .._step import REPLAY_HEADER, is_in_replay
from .cache import GuidelineCache, RunLookup
from .lookup import Assignment

_injecting = suppress_and_log("add guidelines to a request")

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def install(patches: Patches, cache: GuidelineCache) -> None:
    """Hooks the SDKs. Call it after `clients.install`, so that steps are recorded with their guidelines."""

    def request(original: Wrapper, client: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not (call := _call(cache, (args, kwargs))):
            return original(client, *args, **kwargs)
        (args, kwargs), tagged = call.given(call.run_lookup.lookup.wait())
        with tagged:
            return original(client, *args, **kwargs)

    async def request_async(original: Wrapper, client: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not (call := _call(cache, (args, kwargs))):
            return await original(client, *args, **kwargs)
        (args, kwargs), tagged = call.given(await call.run_lookup.lookup.wait_async())
        with tagged:
            return await original(client, *args, **kwargs)

    def patch(module: ModuleType) -> None:
        clients.wrap_requests(patches, module, request, request_async)

    for name in clients.MODULES:
        patches.when_imported(name, patch)


@dataclass(frozen=True, slots=True, kw_only=True)
class _Call:
    arguments: Arguments
    options: Any
    api: Api
    body: Json
    run_lookup: RunLookup

    def given(self, assignment: Assignment) -> tuple[Arguments, _scope.within]:
        """The arguments to go on with, and a scope that tags the step with its arm."""
        arguments, scope = self.arguments, _scope.current()
        if assignment.text and not self.run_lookup.is_manual:
            with _injecting:
                arguments = self._with(assignment.text)
        return arguments, _scope.within(replace(scope, tags=scope.tags | assignment.tags))

    def _with(self, text: str) -> Arguments:
        changed, extra = self.api.with_system_text(self.body, text), self.options.extra_json
        if all(self.body.get(name) == value for name, value in changed.items()):
            return self.arguments  # A subclass's `request` has been here already.
        options = copy.copy(self.options)
        options.json_data = {**options.json_data, **changed}
        if extra:  # It would overwrite a field of the same name.
            options.extra_json = {name: changed.get(name, value) for name, value in extra.items()}
        args, kwargs = self.arguments
        return (
            ((args[0], options, *args[2:]), kwargs)
            if len(args) > 1
            else (args, kwargs | {"options": options})
        )


def _call(cache: GuidelineCache, arguments: Arguments) -> _Call | None:
    args, kwargs = arguments
    with _injecting:
        options = args[1] if len(args) > 1 else kwargs["options"]
        api = BY_PATH.get(options.url.partition("?")[0])
        if (
            api
            and options.method.lower() == "post"
            and is_instrumentation_enabled()
            and not _is_replay(options)
        ):
            body = {**(options.json_data or {}), **(options.extra_json or {})}
            if body and (run_lookup := cache.for_request(api, body, _scope.current().tags)):
                return _Call(arguments=arguments, options=options, api=api, body=body, run_lookup=run_lookup)
    return None


def _is_replay(options: Any) -> bool:
    """Whether this is one of our replays, which a gateway must pass on as it is."""
    is_marked = any(name.lower() == REPLAY_HEADER for name in options.headers or ())
    return is_marked or is_in_replay(trace.get_current_span().get_span_context().trace_id)
