"""LangGraph. Where a graph has several nodes that call a model, the node names the site."""

from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..patches import Patches
from .invocation import Invocation, invocation_of
from .langgraph_nodes import is_prebuilt_model_node, is_tool_node, model_nodes

_DEFAULT_NAME = "LangGraph"

# By graph, the nodes whose code refers to a model, and those that have been seen to call one.
_model_nodes: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()


class _Run(NamedTuple):
    graph: Any
    outer_node: Callable[[str], str] | None


def install(patches: Patches) -> None:
    def graphs(module: ModuleType) -> None:
        patches.wrap(module.Pregel, "stream", _stream)
        patches.wrap(module.Pregel, "astream", _stream)

    def nodes(module: ModuleType) -> None:
        patches.wrap(module, "run_with_retry", _node)
        patches.wrap(module, "arun_with_retry", _node)

    patches.when_imported("langgraph.pregel", graphs)
    patches.when_imported("langgraph.pregel._runner", nodes)


@invocation_of
def _stream(invocation: Invocation, graph: Any, /, input: Any = None, config: Any = None, **_: Any) -> None:
    """`invoke`, `batch` and the event streams all come through here."""
    threads = ((each.get("configurable") or {}).get("thread_id") for each in (config, graph.config) if each)
    invocation.identify(next((thread for thread in threads if thread is not None), None))
    invocation.name(graph.name, is_default=graph.name == _DEFAULT_NAME)
    invocation.subject = _Run(graph, invocation.scope.node)


@invocation_of
def _node(invocation: Invocation, task: Any, /, *_: Any, **__: Any) -> None:
    run, name = invocation.subject, str(task.name)
    if isinstance(run, _Run):
        # An entrypoint's tasks run inside its node, but are not part of it.
        invocation.scope = replace(invocation.scope, tags=invocation.outer.tags, node=run.outer_node)
        invocation.name_sites(lambda derived: name if _is_one_of_several(run.graph, name) else derived)


def _is_one_of_several(graph: Any, name: str) -> bool:
    if is_prebuilt_model_node(graph, name):
        return False
    if (known := _model_nodes.get(graph)) is None:
        known = _model_nodes[graph] = model_nodes(graph)
    if not is_tool_node(graph, name):  # A tool that calls a model is not pooled with the node that chose it.
        known.add(name)
    return bool(known - {name})
