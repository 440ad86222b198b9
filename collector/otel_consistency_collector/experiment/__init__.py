"""The same steps replayed in several arms, and their candidates grouped together.

| Who | Arms |
|---|---|
| `guidelines.verification` | With the guideline, without it, and with a placebo. |
| `guidelines.generation` | The writer's prompt with a schema, and without where that is refused. |
| `drift.model_comparison` | Another model, beside the stored candidates. |
| `suites` | The cases as saved, and with a fix. |

Each is a job of two halves, and all have one interface:

- **Cost.** The plan spends nothing. Its `cost` is the `forecast` of what it will draw.
- **Progress.** The job takes `on_progress`, and calls it on the event loop with an `Advance` at the start and
  after each replay. The callback must not block. `total` grows when a further round begins.
- **Cancelling.** Cancel the task that awaits the job. Its requests are ended, and the budget is settled,
  before `CancelledError` comes out. Nothing but the spend is stored.
- **Failure.** A job that could not get its answer raises `Unavailable` with the cause, and stores no verdict.

`estimate.arms` has the figures, with their intervals.
"""

from .experiment import Advance, Experiment, Failure, Grouped, OnAdvance
from .treatment import Design, Treatment, forecast, with_model

__all__ = [
    "Advance",
    "Design",
    "Experiment",
    "Failure",
    "Grouped",
    "OnAdvance",
    "Treatment",
    "forecast",
    "with_model",
]
