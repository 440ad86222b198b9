"""Replaces methods, now or when their module is imported, and puts them back."""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import wrapt

from .._faults import suppress_and_log

# Takes the original function, then the call's own arguments, `self` first.
Wrapper = Callable[..., Any]


class Patches:
    """The replacements made by one call of `instrument()`."""

    def __init__(self) -> None:
        self._applied: list[tuple[object, str, Any, Any]] = []
        self._is_on = True

    def when_imported(self, module: str, patch: Callable[[ModuleType], None]) -> None:
        def hook(imported: ModuleType) -> None:
            if self._is_on:
                with suppress_and_log(f"instrument this version of {module}"):
                    patch(imported)

        wrapt.register_post_import_hook(hook, module)

    def wrap(self, owner: type | ModuleType, name: str, wrapper: Wrapper) -> None:
        original = vars(owner)[name]
        # Another library's wrapper may only pass for a function, and has to be bound.
        call = original if type(original) is FunctionType else functools.partial(_call_bound, original)

        def method(*args: Any, **kwargs: Any) -> Any:
            return wrapper(call, *args, **kwargs) if self._is_on else call(*args, **kwargs)

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            return await method(*args, **kwargs)

        replacement = functools.wraps(original)(
            coroutine if inspect.iscoroutinefunction(original) else method
        )
        setattr(owner, name, replacement)
        self._applied.append((owner, name, original, replacement))

    def undo(self) -> None:
        """Restores the originals. One that another library has since wrapped stays, and does nothing."""
        self._is_on = False
        for owner, name, original, replacement in reversed(self._applied):
            if vars(owner).get(name) is replacement:
                setattr(owner, name, original)


def _call_bound(descriptor: Any, instance: object, /, *args: Any, **kwargs: Any) -> Any:
    return descriptor.__get__(instance, type(instance))(*args, **kwargs)
