"""Statistics on runs, steps and probes. Pure: no I/O, no clock."""

from .figures import reliability, summary
from .report import AtK, Figure, Group, Method, PassHat, Range, Reliability, Summary

__all__ = [
    "AtK",
    "Figure",
    "Group",
    "Method",
    "PassHat",
    "Range",
    "Reliability",
    "Summary",
    "reliability",
    "summary",
]
