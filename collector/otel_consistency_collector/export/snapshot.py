"""Every series at one moment, ready for any format."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate

from ..metrics import METRICS, Metric, Reading, steps
from ..store.tables.counters import Series

LabelValues = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Distribution:
    at_most: tuple[float, ...]  # Observations up to each of the metric's bounds. The last holds them all.
    sum: float


@dataclass(frozen=True, slots=True)
class Snapshot:
    values: Mapping[Metric, Mapping[LabelValues, float]]  # Counters and gauges.
    distributions: Mapping[Metric, Mapping[LabelValues, Distribution]]


def snapshot(counters: Mapping[Series, float], gauges: Iterable[Reading]) -> Snapshot:
    values: dict[Metric, dict[LabelValues, float]] = defaultdict(dict)
    for (name, labels), value in counters.items():
        if (metric := METRICS.get(name)) and metric.type == "counter":
            values[metric][labels] = value
    for reading in gauges:
        values[reading.metric][reading.labels] = reading.value
    # A share of the scored steps needs both of its series, from 0 on.
    stability = {}
    for labels in values[steps.SCORED]:
        values[steps.FLAGGED].setdefault(labels, 0)
        if labels[-1] == "exact":
            values[steps.DIVERGED].setdefault(labels, 0)
        stability[labels] = _distribution(counters, steps.STABILITY, labels)
    return Snapshot(values, {steps.STABILITY: stability})


def _distribution(counters: Mapping[Series, float], metric: Metric, labels: LabelValues) -> Distribution:
    each = (counters.get((metric.name + "_bucket", (*labels, str(bound))), 0) for bound in metric.buckets)
    return Distribution(tuple(accumulate(each)), counters.get((metric.name, labels), 0))
