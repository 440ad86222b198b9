"""Hooks into other libraries. None raises into the agent, and each is undone by `uninstrument()`."""

from .patches import Patches

__all__ = ["Patches"]
