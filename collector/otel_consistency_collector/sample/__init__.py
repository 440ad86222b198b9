"""From observations to runs, and from runs that have ended to the replay queue."""

from .intake import Intake
from .recorded import RecordedRun, RecordedStep, group_runs
from .settling import Settler

__all__ = ["Intake", "RecordedRun", "RecordedStep", "Settler", "group_runs"]
