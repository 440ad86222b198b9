"""The collector side of otel-consistency. Only the names in `__all__` are public.

Each is imported on first use, so that importing the package, as every command does, stays cheap.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .model import InputError, Unavailable
    from .offline.analyzing import Analysis
    from .offline.api import analyze, forecast, run_suite, score, score_file
    from .offline.plan import Forecast
    from .offline.scoring import ScoredSet, Scores
    from .reports.analysis.results import ScoreCard, StepResult
    from .suites import SuiteResult

__all__ = [
    "Analysis",
    "Forecast",
    "InputError",
    "ScoreCard",
    "ScoredSet",
    "Scores",
    "StepResult",
    "SuiteResult",
    "Unavailable",
    "analyze",
    "forecast",
    "run_suite",
    "score",
    "score_file",
]

_HOMES = (".model", ".offline.scoring", ".offline.analyzing", ".offline.plan", ".offline.api", ".suites")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = (import_module(home, __name__) for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def __dir__() -> list[str]:
    return __all__
