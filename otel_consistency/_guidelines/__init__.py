"""Guidelines in the agent. `guide` starts a run's `lookup`, and `injection` adds the text to a `request`."""

from .guide import guidelines, guidelines_async

__all__ = ["guidelines", "guidelines_async"]
