"""Prose. Only conflicting values, a reversed conclusion and near copies are sure; the rest is an estimate.

A text is cut into `sentences`, `clauses`, `words` and `facts`, with the lists in `language`, and becomes a
`statement`. `contrast` sets two of them against each other. A text with a `stated_answer` skips all that
for `answer_contrasts`.
"""

from .answer_contrasts import match_stated, match_unstated
from .contrast import Register, contrast
from .stated_answer import StatedAnswer, stated_answer
from .statement import Statement

__all__ = [
    "Register",
    "StatedAnswer",
    "Statement",
    "contrast",
    "match_stated",
    "match_unstated",
    "stated_answer",
]
