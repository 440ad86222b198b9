"""The condition of one shipped alert, for a demo with no Prometheus. A test holds it to the rule."""

from math import asin, sqrt
from typing import NamedTuple

ALERT = "AgentConsistencyFlaggedStepsRegressed"

_DISPERSION = 3  # What the rule assumes of a site with no day of history.


class Flags(NamedTuple):
    flagged: int
    steps: int

    @property
    def share(self) -> float:
        return self.flagged / self.steps

    @property
    def angle(self) -> float:
        return asin(sqrt((self.flagged + 3 / 8) / (self.steps + 3 / 4)))


def fires(baseline: Flags, recent: Flags) -> bool:
    if baseline.steps < 100 or recent.steps < 30 or recent.flagged < 8:
        return False
    error = sqrt(_DISPERSION * (1 / (recent.steps + 1 / 2) + 1 / (baseline.steps + 1 / 2)))
    return 2 * (recent.angle - baseline.angle) / error >= 4 and recent.share - baseline.share >= 0.05
