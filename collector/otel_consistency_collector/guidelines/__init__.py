"""Flagged steps become guidelines, which are verified by replay, reviewed, and handed to the agent.

`generation` groups `recorded` steps and has a model write (`drafting`), or quotes `worked_examples`.
`verification` replays a `selection` of steps. `review` decides, and `retrieval` is the route at which agents
ask: only `serve` imports that, since it brings in the listeners.

A job that spends tokens has two halves: a plan, whose text says the cost, and the job itself.
"""

from ..store.tables.guidelines import Guideline, Status
from .embeddings import Matcher, matcher_for
from .gauges import readings, trial_readings
from .generation import Generated, Generator
from .review import Details, approve, listed, reject, retire, show
from .statistics.report import Report
from .statistics.verdict import Verdict
from .verification import Verifier

__all__ = [
    "Details",
    "Generated",
    "Generator",
    "Guideline",
    "Matcher",
    "Report",
    "Status",
    "Verdict",
    "Verifier",
    "approve",
    "listed",
    "matcher_for",
    "readings",
    "reject",
    "retire",
    "show",
    "trial_readings",
]
