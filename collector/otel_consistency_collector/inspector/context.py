"""The dependencies of the inspector's views."""

from dataclasses import dataclass

from ..budget import StoredBucket
from ..guidelines import Generator, Verifier
from ..judge import Judge
from ..outlook import StoredOutlook
from ..replay import Replayer
from ..settings import Settings
from ..store import Store
from .figures import Figures
from .jobs import Jobs
from .skips import SkipAdvice


@dataclass(frozen=True, slots=True, kw_only=True)
class ViewContext:
    store: Store
    settings: Settings
    has_endpoints: bool
    skips: SkipAdvice
    outlook: StoredOutlook
    bucket: StoredBucket  # Says whether the budget can pay for a job.
    generator: Generator
    verifier: Verifier
    replayer: Replayer
    judge: Judge
    trial_bucket: StoredBucket  # Pays for trying a fix.
    figures: Figures
    jobs: Jobs
