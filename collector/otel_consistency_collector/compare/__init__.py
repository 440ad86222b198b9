"""Which answers are the same decision. Pure: no I/O, no clock, and nothing is executed.

`reading` turns each decision into a tree of `nodes`. `matching` gives a `verdict` on each pair of trees:
same, different, or unsure with a best estimate. `grouping` turns verdicts into groups, `differences` says
what sets them apart, and `judgement` lets a judge's groups settle the unsure pairs. `forks` names what
two groups are torn between, in terms that hold across steps.
"""

from .answers import Answers
from .comparer import Comparer
from .judgement import answers_to_judge, merge_judgement
from .kinds import kind_of
from .plugins import Comparator

__all__ = ["Answers", "Comparator", "Comparer", "answers_to_judge", "kind_of", "merge_judgement"]
