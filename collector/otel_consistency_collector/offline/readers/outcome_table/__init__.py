"""The table of tasks and outcomes that `passk` reads.

`rows` turns a file into headings and rows, `columns` finds the task and the outcome among them, and `runs`
makes the runs. All three ask `cells` what a name or a value means, and `pass_mark` checks `--success`.
"""

from .runs import Layout, read_outcomes

__all__ = ["Layout", "read_outcomes"]
