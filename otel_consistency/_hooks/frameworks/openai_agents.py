"""The OpenAI Agents SDK, with its tracing on or off."""

from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from ... import _scope
from ..patches import Patches, Wrapper
from .invocation import Invocation, invocation_of, reading

_group_ids: "WeakKeyDictionary[Any, str]" = WeakKeyDictionary()


def install(patches: Patches) -> None:
    def patch(module: ModuleType) -> None:
        if hasattr(module, "RunConfig"):  # `agents` is also a likely name for a package of the user's own.
            patches.wrap(module.run.AgentRunner, "run", _run)
            patches.wrap(module.run.AgentRunner, "run_streamed", _run)
            patches.wrap(module.tracing.provider.DefaultTraceProvider, "create_trace", _create_trace)
            patches.wrap(module.tracing.provider.DefaultTraceProvider, "create_span", _create_span)

    patches.when_imported("agents", patch)


@invocation_of
def _run(invocation: Invocation, runner: Any, /, starting_agent: Any, *_: Any, **options: Any) -> None:
    from agents import get_current_trace  # type: ignore[import-not-found,unused-ignore]

    config, outer_trace = options.get("run_config"), get_current_trace()
    invocation.identify(
        (config.get("group_id") if isinstance(config, dict) else getattr(config, "group_id", None))
        or (_group_ids.get(outer_trace) if outer_trace else None)
        or options.get("conversation_id")
        or getattr(options.get("session"), "session_id", None)
    )
    invocation.name(starting_agent.name)


def _create_trace(original: Wrapper, provider: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Remembers a trace's group, which the SDK forgets when its tracing is off."""
    created = original(provider, *args, **kwargs)
    if group_id := kwargs.get("group_id"):
        with reading:
            _group_ids[created] = group_id
    return created


def _create_span(original: Wrapper, provider: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Follows handoffs: each agent that takes over opens a span, even with tracing off."""
    data, invocation = args[0] if args else kwargs.get("span_data"), _scope.current().invocation
    if invocation and getattr(data, "type", None) == "agent":
        invocation.name(getattr(data, "name", None))
    return original(provider, *args, **kwargs)
