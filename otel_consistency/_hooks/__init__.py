"""Where we reach into other libraries. Each hook fails soft, and is undone by `uninstrument()`."""

from .patches import Patches

__all__ = ["Patches"]
