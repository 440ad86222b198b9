"""Which answers are the same decision. Pure: no I/O, no clock, and nothing is executed."""

from .comparer import Comparer, kind_of

__all__ = ["Comparer", "kind_of"]
