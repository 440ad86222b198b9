"""Guidelines in the agent. `guide` starts one `lookup` for a run. `injection` adds its text to a `request`."""

from .guide import guidelines, guidelines_async

__all__ = ["guidelines", "guidelines_async"]
