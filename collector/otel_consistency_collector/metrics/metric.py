"""How a metric is declared, and how a stage reports one."""

import math
from dataclasses import dataclass
from functools import cache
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

    def __hash__(self) -> int:
        return hash(self.short_name)

    @property
    def name(self) -> str:
        return PREFIX + self.short_name

    def bucket_of(self, value: float) -> float:
        """Return the upper bound of the histogram's bucket that holds `value`."""
        return next((bound for bound in self.buckets if value <= bound), math.inf)


class Ratio(Metric):
    """An estimate, named `..._ratio`. Two more gauges go with it."""

    __slots__ = ()

    @property
    @cache  # noqa: B019 - Metrics are constants. Every reading of an interval would hold a copy.
    def interval(self) -> Metric:
        text = f"The lower and upper 95% bound of {self.short_name}."
        return Metric(f"{self._stem}_interval_ratio", "gauge", text, (*self.labels, "bound"))

    @property
    @cache  # noqa: B019
    def tasks(self) -> Metric:
        return Metric(f"{self._stem}_tasks", "gauge", f"Tasks behind {self.short_name}.", self.labels)

    @property
    def _stem(self) -> str:
        return self.short_name.removesuffix("_ratio")


@dataclass(frozen=True, slots=True)
class Reading:
    """One series of a gauge."""

    metric: Metric
    labels: tuple[str, ...]  # In the order of `metric.labels`.
    value: float


class Meter(Protocol):
    def count(self, metric: Metric, *labels: str, amount: float = 1) -> None:
        """Add to a counter, from any thread. An amount of 0 creates the series."""
