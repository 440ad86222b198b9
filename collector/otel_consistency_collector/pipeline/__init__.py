"""From observations to runs, and from runs that have ended to the replay queue."""

from .intake import Intake
from .recorded import RecordedRun, RecordedStep, group_runs
from .run_closer import RunCloser

__all__ = ["Intake", "RecordedRun", "RecordedStep", "RunCloser", "group_runs"]
