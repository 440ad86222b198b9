"""Which answers are the same decision. Pure: no I/O, no clock, and nothing is executed.

`reading` turns each decision into a tree of `nodes`, `matching` gives a `verdict` on each pair of trees,
`grouping` turns verdicts into groups, and `wording` says what sets them apart.
"""

from .comparer import Answers, Comparer
from .kinds import kind_of
from .plugins import Comparator
from .verdict import TextPair

__all__ = ["Answers", "Comparator", "Comparer", "TextPair", "kind_of"]
