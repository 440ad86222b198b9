"""Every series at one moment, ready for any format."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate

from ..metrics import METRICS, Metric, Reading, steps
from ..model import can_diverge
from ..store.tables.counters import Series
from ..store.tables.labels import UNKNOWN
from ..store.tables.replicas import Departed

LabelValues = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Distribution:
    at_most: tuple[float, ...]  # Observations up to each of the metric's bounds, and then all of them.
    sum: float


@dataclass(frozen=True, slots=True)
class Snapshot:
    values: Mapping[Metric, Mapping[LabelValues, float]]  # Counters and gauges.
    distributions: Mapping[Metric, Mapping[LabelValues, Distribution]]
    shared_labels: Mapping[str, str] = field(default_factory=dict)  # Added to each of its series.
    departed: "Snapshot | None" = None  # The counters of absent replicas.

    @property
    def parts(self) -> list["Snapshot"]:
        return [self, self.departed] if self.departed else [self]


def with_departed(own: Snapshot, departed: Departed | None) -> Snapshot:
    if departed is None:
        return own
    theirs = replace(snapshot(departed.counters, ()), shared_labels={"departed": departed.label})
    return replace(own, departed=theirs)


def snapshot(counters: Mapping[Series, float], gauges: Iterable[Reading]) -> Snapshot:
    values: dict[Metric, dict[LabelValues, float]] = defaultdict(dict)
    distributions: dict[Metric, dict[LabelValues, Distribution]] = defaultdict(dict)
    for (name, labels), value in counters.items():
        if (metric := METRICS.get(name)) and metric.type == "counter":
            values[metric][labels] = value
        elif metric and metric.type == "histogram":
            distributions[metric][labels] = _distribution(counters, metric, labels)
    for reading in gauges:
        values[reading.metric][reading.labels] = reading.value
    # A share of the scored steps needs both of its series, from 0 on.
    for labels in values[steps.SCORED]:
        *_, kind, mode, fidelity = labels
        for metric in (steps.FLAGGED, steps.COMPARED, steps.SURE_FLIPS, steps.UNSURE, steps.SURELY_FLAGGED):
            values[metric].setdefault(labels, 0)
        if can_diverge(mode, fidelity) and kind != UNKNOWN:  # An unknown kind has no live decision.
            values[steps.DIVERGED].setdefault(labels, 0)
        if labels not in distributions[steps.STABILITY]:
            distributions[steps.STABILITY][labels] = _distribution(counters, steps.STABILITY, labels)
    return Snapshot(values, distributions)


def _distribution(counters: Mapping[Series, float], metric: Metric, labels: LabelValues) -> Distribution:
    bounds = (*metric.buckets, math.inf)
    each = (counters.get((metric.name + "_bucket", (*labels, str(bound))), 0) for bound in bounds)
    return Distribution(tuple(accumulate(each)), counters.get((metric.name, labels), 0))
