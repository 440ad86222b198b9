"""All that a view is made from."""

from dataclasses import dataclass

from ..runtime import Runtime
from .figures import Figures
from .jobs import Jobs


@dataclass(frozen=True, slots=True)
class ViewContext:
    runtime: Runtime
    figures: Figures
    jobs: Jobs
