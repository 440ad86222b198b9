"""Which requests are captured, and what is taken out of them first."""

from .capture import Capture

__all__ = ["Capture"]
