"""Tells which nodes of a LangGraph graph call a model, before any has run.

A site must have its name from the first step on, and a graph's only model node must keep the sites that its
context gives. So we follow what each node's code refers to. Nothing is called, and no property is read.
"""

import inspect
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, MethodType
from typing import Any

_MODEL_CLASSES = {"BaseLanguageModel", "_ConfigurableModel", "Pregel"}
_MODEL_PACKAGES = {"openai", "anthropic", "litellm", "ollama"}
_MODEL_NAMES = {
    *("init_chat_model", "create_agent", "create_react_agent"),
    *("generate_content", "generate_content_stream", "converse", "converse_stream"),
}
# What code asks of one of those packages.
_DECISIONS = {"chat", "responses", "messages", "completion", "acompletion", "generate"}
_OTHER_WORK = {
    *("embeddings", "embedding", "aembedding", "embed", "moderations", "moderation", "rerank"),
    *("images", "audio", "files", "vector_stores"),
}
_NOT_FOLLOWED = {"BaseTool", "ToolNode", "BaseRetriever", "VectorStore", "Embeddings"}
_PREBUILT_MODULES = ("langchain.agents.", "langgraph.prebuilt.")
_MAX_OBJECTS, _MAX_ITEMS = 1000, 50


def model_nodes(graph: Any) -> set[str]:
    found = set()
    for name, node in graph.nodes.items():
        reached = list(_reachable(node.bound))
        if tasks := [each for each in reached if type(each).__name__ == "_TaskFunction"]:  # Of an entrypoint.
            found |= {task.__name__ for task in tasks if any(map(_is_model, _reachable(task.func)))}
        elif is_prebuilt_model_node(graph, name) or any(map(_is_model, reached)):
            found.add(name)
    return found


def is_prebuilt_model_node(graph: Any, name: str) -> bool:
    function = getattr(_runnable(graph, name), "func", None)
    return name in ("model", "agent") and _module(function).startswith(_PREBUILT_MODULES)


def is_tool_node(graph: Any, name: str) -> bool:
    return "ToolNode" in _lineage(_runnable(graph, name))


def _runnable(graph: Any, name: str) -> Any:
    return getattr(graph.nodes.get(name), "bound", None)


def _lineage(value: Any) -> set[str]:
    return {kind.__name__ for kind in (value if issubclass(type(value), type) else type(value)).__mro__}


def _module(value: Any) -> str:
    if issubclass(type(value), type | FunctionType):
        return str(value.__module__)
    return str(value.__name__ if type(value) is type(inspect) else type(value).__module__)


def _is_model(value: Any) -> bool:
    if type(value) is FunctionType and _MODEL_NAMES & _names(value.__code__):
        return True
    return _is_sdk(value) or bool(_MODEL_CLASSES & _lineage(value))


def _is_sdk(value: Any) -> bool:
    module = _module(value)
    return module.partition(".")[0] in _MODEL_PACKAGES and ".types" not in module


def _reachable(start: Any) -> Iterator[Any]:
    """What a runnable refers to, the nearest first. Only attributes that some code names are followed."""
    queue: deque[tuple[Any, frozenset[str]]] = deque([(start, frozenset())])
    seen: dict[tuple[int, frozenset[str]], Any] = {}
    while queue and len(seen) < _MAX_OBJECTS:
        value, names = queue.popleft()
        if names & _OTHER_WORK and not names & _DECISIONS and _is_sdk(value):
            continue
        if (id(value), names) not in seen and type(value) not in (str, int, float, bool, type(None)):
            seen[id(value), names] = value
            yield value
            if type(value) is FunctionType:
                names = _names(value.__code__)
            elif type(value) is MethodType and type(value.__func__) is FunctionType:
                names = _names(value.__func__.__code__)
            if not (_is_model(value) or _NOT_FOLLOWED & _lineage(value)):
                queue += ((each, names) for each in _referents(value, names))


def _referents(value: Any, names: frozenset[str]) -> Iterable[Any]:
    kind = type(value)
    if kind is FunctionType:
        cells = [cell.cell_contents for cell in value.__closure__ or () if not repr(cell).endswith("empty>")]
        is_library = "-packages" in value.__code__.co_filename and _module(value).startswith("lang")
        return [*cells, *(value.__defaults__ or ()), *map(value.__globals__.get, () if is_library else names)]
    if kind is MethodType:
        return value.__func__, value.__self__
    if kind is partial:
        return value.func, *value.args, *value.keywords.values()
    if kind in (list, tuple, dict):
        return list(islice(value.values() if kind is dict else value, _MAX_ITEMS))
    if "Runnable" in _lineage(value) and not issubclass(kind, type):
        return list(vars(value).values())
    attributes = (inspect.getattr_static(value, name, None) for name in (*names, "__call__", "__wrapped__"))
    return [
        MethodType(each, value) if type(each) is FunctionType and kind is not type(inspect) else each
        for each in attributes
    ]


def _names(code: CodeType) -> frozenset[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return frozenset(code.co_names).union(*inner)
