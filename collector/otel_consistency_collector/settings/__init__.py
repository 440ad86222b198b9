"""Every option, declared once. A command takes the sections that it needs; `serve` takes them all."""

import socket

from .access import AccessSettings
from .budget import BudgetSettings
from .compare import CompareSettings
from .export import ExportSettings
from .guideline import GuidelineSettings
from .ingest import IngestSettings
from .outcome import OutcomeSettings
from .reliability import ReliabilitySettings
from .replay import ReplaySettings
from .sampling import SamplingSettings
from .store import RetentionSettings, StoreSettings
from .watch import WatchSettings

__all__ = [
    "AccessSettings",
    "BudgetSettings",
    "CompareSettings",
    "ExportSettings",
    "GuidelineSettings",
    "IngestSettings",
    "OutcomeSettings",
    "ReliabilitySettings",
    "ReplaySettings",
    "RetentionSettings",
    "SamplingSettings",
    "Settings",
    "StoreSettings",
    "WatchSettings",
]


# Pydantic lists the fields of the last base first, which is the order of `--help`.
class Settings(
    GuidelineSettings,
    ExportSettings,
    WatchSettings,
    ReliabilitySettings,
    CompareSettings,
    IngestSettings,
    RetentionSettings,
    StoreSettings,
    AccessSettings,
    SamplingSettings,
    BudgetSettings,
    ReplaySettings,
):
    @property
    def replica(self) -> str:
        return self.replica_name or f"{socket.gethostname()}:{self.http.port}"
