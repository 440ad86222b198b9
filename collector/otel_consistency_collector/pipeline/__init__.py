"""From observations to runs, and from runs that have ended to the replay queue.

`intake` stores a batch: `grouping` finds each span's run, `sampling` chooses runs and steps, and
`step_buffer` passes them through `parsing` and `deduplication` to `step_writer`.
`run_closer` queues those of idle runs.
"""

from .intake import Intake
from .recorded import RecordedRun, RecordedStep, RunGrouper
from .run_closer import RunCloser

__all__ = ["Intake", "RecordedRun", "RecordedStep", "RunCloser", "RunGrouper"]
