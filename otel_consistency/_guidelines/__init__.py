"""Guidelines in the agent. `cache` keeps each run's `lookup`, and `injection` adds the text to requests."""

from .cache import guidelines, guidelines_async

__all__ = ["guidelines", "guidelines_async"]
