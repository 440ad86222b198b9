"""The table of tasks and outcomes that `passk` reads.

`tables` turns a file into `rows`: by its format, or with `delimited`, `json_tables` and `headings`. `columns`
finds the task and the outcome among them, and `runs` makes the runs. All ask `cells` what a name or a value
means, and `pass_mark` checks `--success`.
"""

from .runs import Layout, Outcomes, distinct_runs, read_outcomes

__all__ = ["Layout", "Outcomes", "distinct_runs", "read_outcomes"]
