"""`serve`: the stages, joined into one process."""

from .processor import Processor, running

__all__ = ["Processor", "running"]
