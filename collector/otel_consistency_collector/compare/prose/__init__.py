"""Prose is compared by what it commits to, not by its wording.

A text is cut into `sentences`, `clauses`, `words` and `facts`, with the lists in `language`, and becomes a
`statement`. `contrast` sets two of them against each other, by their facts, stance and words.
"""

from .contrast import Register, contrast
from .statement import Statement

__all__ = ["Register", "Statement", "contrast"]
