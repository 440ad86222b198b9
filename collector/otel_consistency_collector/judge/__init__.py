"""The comparison that the service and the commands call."""

from .judge import Judge

__all__ = ["Judge"]
