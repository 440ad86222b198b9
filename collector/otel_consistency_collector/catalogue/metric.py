"""How a metric is declared, and how a stage reports one."""

from dataclasses import dataclass
from typing import Literal, Protocol

PREFIX = "agent_consistency_"

AGENT = ("service_name", "agent")
SITE = (*AGENT, "model", "site")


@dataclass(frozen=True, slots=True)
class Metric:
    short_name: str
    type: Literal["counter", "gauge", "histogram"]
    help: str
    labels: tuple[str, ...] = ()
    buckets: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        return PREFIX + self.short_name


@dataclass(frozen=True, slots=True)
class Reading:
    """One series of a gauge."""

    metric: Metric
    labels: tuple[str, ...]  # In the order of `metric.labels`.
    value: float


class Meter(Protocol):
    def count(self, metric: Metric, *labels: str, amount: float = 1) -> None:
        """Add to a counter, from any thread. An amount of 0 creates the series."""
