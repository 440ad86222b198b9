"""The commands that work on files, with the code that the service runs on live traffic.

analyze: `sources` reads files as `recorded` runs, `plan` prices them, `replaying` draws their candidates into
a `journal`, and `analyzing` joins those into an `analysis`, which is shown as text, JSON or HTML.
score: `candidate_sets`, then `scoring`. passk: `outcome_table`. `api` offers the first two to Python.
"""
