"""Prose is compared by what it commits to, not by its wording."""

from .contrast import Register, contrast
from .statement import Statement

__all__ = ["Register", "Statement", "contrast"]
