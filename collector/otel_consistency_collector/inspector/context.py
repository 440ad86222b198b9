"""The dependencies of the inspector's views."""

from dataclasses import dataclass

from ..guidelines import Generator, Verifier
from ..settings import Settings
from ..store import Store
from .figures import Figures
from .jobs import Jobs


@dataclass(frozen=True, slots=True, kw_only=True)
class ViewContext:
    store: Store
    settings: Settings
    has_endpoints: bool
    generator: Generator
    verifier: Verifier
    figures: Figures
    jobs: Jobs
