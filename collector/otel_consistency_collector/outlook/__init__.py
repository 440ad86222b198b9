"""What the budget buys, in plain words: for the start-up banner, `doctor` and the inspector's overview.

`step_costs` prices a step from stored requests, and `allowance` is a day's budget. `statements` says what
that comes to, with `site_alerts` for the sites and `watches` for the provider watch.
`stored` does it for a store.
"""

from .statements import Statement, statements
from .step_costs import Sample, StepCosts
from .stored import STEPS_READ, Stored, StoredOutlook, daily

__all__ = ["STEPS_READ", "Sample", "Statement", "StepCosts", "Stored", "StoredOutlook", "daily", "statements"]
