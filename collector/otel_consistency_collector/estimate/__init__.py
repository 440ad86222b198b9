"""Statistics on runs, steps and probes. Pure: no I/O, no clock.

Reliability: `figures` lays the runs out as columns (`runs`) and fills in a `report`, from `measured`,
`replayed` (with `flips` and `harm`), `groups` and `diagnosis`. Every interval comes from `uncertainty`.
The `change` modules test canaries, stored steps and probes, and compare two models. `watch_outlook` says what
they can see on a budget. `arms` has the figures of an experiment.
"""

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
