"""Carries the run and the parent span into threads and thread pools, for our own spans alone."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from opentelemetry import trace

from .. import _scope
from .._scope import Scope
from .patches import Patches, Wrapper


def install(patches: Patches) -> None:
    patches.wrap(ThreadPoolExecutor, "submit", _submit)
    patches.wrap(threading.Thread, "start", _start)


def _inherited_scope() -> Scope | None:
    scope, span = _scope.current(), trace.get_current_span()
    if span.get_span_context().is_valid:
        return replace(scope, parent=span)
    return scope if scope.tags or scope.site or scope.parent is not trace.INVALID_SPAN else None


def _run_within(scope: Scope, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    with _scope.within(scope):
        return work(*args, **kwargs)


def _submit(original: Wrapper, pool: ThreadPoolExecutor, /, *args: Any, **kwargs: Any) -> Any:
    scope = _inherited_scope()
    # A pool of interpreters pickles its work, and a scope can't be pickled.
    if scope is None or not args or type(pool).__name__ == "InterpreterPoolExecutor":
        return original(pool, *args, **kwargs)
    return original(pool, partial(_run_within, scope, args[0]), *args[1:], **kwargs)


def _start(original: Wrapper, thread: threading.Thread) -> Any:
    scope = _inherited_scope()
    is_pooled = getattr(getattr(thread, "_target", None), "__module__", "") == ThreadPoolExecutor.__module__
    if scope is not None and not is_pooled and "run" not in vars(thread):
        # A worker may serve other runs later, so it belongs to this one only while this one lasts.
        run = scope.run
        is_live = scope.is_live or ((lambda: run.is_open) if run else None)
        if is_live is None and scope.parent.is_recording():
            is_live = scope.parent.is_recording
        if is_live:
            vars(thread)["run"] = partial(_run_thread, thread, replace(scope, is_live=is_live))
    return original(thread)


def _run_thread(thread: threading.Thread, scope: Scope) -> None:
    del vars(thread)["run"]
    _run_within(scope, thread.run)
