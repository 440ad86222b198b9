"""A snapshot as OTLP metrics, with the names, labels and values that Prometheus scrapes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.metrics.v1 import metrics_pb2
from opentelemetry.proto.metrics.v1.metrics_pb2 import AGGREGATION_TEMPORALITY_CUMULATIVE

from ..metrics import Metric
from .otlp_values import SCOPE, attributes
from .snapshot import Distribution, LabelValues, Snapshot

POINTS_PER_REQUEST = 2000  # With the longest labels, well under gRPC's usual 4 MiB.

_Point = tuple[Metric, LabelValues, float | Distribution]


class MetricStream:
    """The cumulative series of one replica.

    Counters are kept in the store, so they hold what earlier processes counted. The first points therefore
    start at their own time, which is OTLP's way to say that the true start is unknown, and later points keep
    that start. A back end then takes no old total for an increase.
    """

    def __init__(self, instance: str) -> None:
        self._resource = attributes(
            {
                "service.name": "otel-consistency",
                "service.version": SCOPE.version,
                "service.instance.id": instance,
            }
        )
        self._start = self._now = 0
        self._starts: dict[str, int] = {}  # By the shared labels of a part.

    def requests(self, snapshot: Snapshot, now: int) -> Iterator[ExportMetricsServiceRequest]:
        """Yield the requests for one snapshot. `now` is in Unix nanoseconds."""
        self._now = max(now, self._now + 1)  # A clock that was set back must not look like a reset.
        starts, self._starts = self._starts, {}
        for part in snapshot.parts:
            key = str(part.shared_labels)
            self._start = self._starts[key] = starts.get(key, self._now)
            points: list[_Point] = [
                (metric, labels, value)
                for family in (part.values, part.distributions)
                for metric, series in family.items()
                for labels, value in series.items()
            ]
            for first in range(0, len(points), POINTS_PER_REQUEST):
                yield self._request(points[first : first + POINTS_PER_REQUEST], part.shared_labels)

    def _request(self, points: Sequence[_Point], shared: Mapping[str, str]) -> ExportMetricsServiceRequest:
        request = ExportMetricsServiceRequest()
        group = request.resource_metrics.add()
        group.resource.attributes.extend(self._resource)
        scoped = group.scope_metrics.add(scope=SCOPE)
        for metric, own in groupby(points, key=lambda point: point[0]):
            # No unit: the name has it, and a back end would append it again.
            written = scoped.metrics.add(name=metric.name, description=metric.help)
            for _, labels, value in own:
                point = self._add(written, metric, value)
                point.time_unix_nano = self._now
                point.attributes.extend(attributes(dict(zip(metric.labels, labels, strict=True), **shared)))
        return request

    def _add(
        self, written: metrics_pb2.Metric, metric: Metric, value: float | Distribution
    ) -> metrics_pb2.NumberDataPoint | metrics_pb2.HistogramDataPoint:
        if isinstance(value, Distribution):
            written.histogram.aggregation_temporality = AGGREGATION_TEMPORALITY_CUMULATIVE
            within = [round(upper - lower) for lower, upper in pairwise((0, *value.at_most))]
            return written.histogram.data_points.add(
                start_time_unix_nano=self._start,
                count=sum(within),
                sum=value.sum,
                explicit_bounds=metric.buckets,
                bucket_counts=within,
            )
        if metric.type == "gauge":
            return written.gauge.data_points.add(as_double=value)
        written.sum.aggregation_temporality = AGGREGATION_TEMPORALITY_CUMULATIVE
        written.sum.is_monotonic = True
        return written.sum.data_points.add(start_time_unix_nano=self._start, as_double=value)
