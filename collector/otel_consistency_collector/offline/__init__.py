"""The commands that work on files, with the code that the service runs on live traffic.

analyze: `readers` reads files as runs, `plan` prices them, `replaying` draws their candidates into a
`journal`, and `analyzing` joins those into score cards, which `reports` renders.
score: `candidate_sets`, then `scoring`. passk: `readers.outcome_table`.
suite run: `readers.suite`, then `suite_run`. `api` offers all but passk to Python.
"""
