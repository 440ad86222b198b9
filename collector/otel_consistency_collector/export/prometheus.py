"""A snapshot as the page that Prometheus scrapes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import Metric as Family
from prometheus_client.core import CounterMetricFamily, Exemplar, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.exposition import choose_encoder

from ..metrics import METRICS, Metric, steps
from .snapshot import LabelValues, Snapshot


class Exemplars:
    """The latest trace in each bucket of the stability histogram."""

    def __init__(self) -> None:
        self._latest: dict[tuple[LabelValues, float], Exemplar] = {}

    def add(self, labels: LabelValues, stability: float, trace_id: bytes, span_id: bytes) -> None:
        ids = {"trace_id": trace_id.hex(), "span_id": span_id.hex()}
        self._latest[labels, steps.STABILITY.bucket_of(stability)] = Exemplar(ids, stability, time.time())

    def get(self, labels: LabelValues, bound: float) -> Exemplar | None:
        return self._latest.get((labels, bound))


def render(snapshot: Snapshot, exemplars: Exemplars, accept: str) -> tuple[bytes, str]:
    """Return the body and its content type. Only OpenMetrics carries exemplars."""
    encode, content_type = choose_encoder(accept)
    return encode(_Collector(snapshot, exemplars)), content_type


@dataclass
class _Collector:
    snapshot: Snapshot
    exemplars: Exemplars

    def collect(self) -> Iterator[Family]:
        for metric in METRICS.values():
            yield self._histogram(metric) if metric.type == "histogram" else self._plain(metric)

    def _plain(self, metric: Metric) -> Family:
        kind = CounterMetricFamily if metric.type == "counter" else GaugeMetricFamily
        family = kind(metric.name, metric.help, labels=metric.labels)
        for labels, value in sorted(self.snapshot.values.get(metric, {}).items()):
            family.add_metric(labels, value)
        return family

    def _histogram(self, metric: Metric) -> Family:
        family = HistogramMetricFamily(metric.name, metric.help, labels=metric.labels)
        for labels, found in sorted(self.snapshot.distributions.get(metric, {}).items()):
            buckets: list[tuple[str, float] | tuple[str, float, Exemplar]] = []
            for bound, count in zip(metric.buckets, found.at_most[:-1], strict=True):
                exemplar = self.exemplars.get(labels, bound) if metric is steps.STABILITY else None
                buckets.append((str(bound), count, exemplar) if exemplar else (str(bound), count))
            family.add_metric(labels, [*buckets, ("+Inf", found.at_most[-1])], found.sum)
        return family
