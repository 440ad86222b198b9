import pytest

from otel_consistency_collector.export.otlp_metrics import MetricStream
from otel_consistency_collector.export.prometheus import Exemplars, render
from otel_consistency_collector.export.snapshot import snapshot
from otel_consistency_collector.metrics import METRICS, Metric, steps
from otel_consistency_collector.store.tables import counters

SITE = ("shop", "support", "m", "start")


@pytest.mark.parametrize(
    ("labels", "defined"),
    [
        (("prose", "faithful", "exact"), True),
        (("prose", "stress", "exact"), False),
        (("prose", "faithful", "rebuilt"), False),
        (("unknown", "faithful", "exact"), False),
    ],
)
def test_diverged_has_a_series_only_where_it_is_defined(labels, defined):
    values = snapshot({(steps.SCORED.name, (*SITE, *labels)): 3}, []).values
    assert values[steps.DIVERGED] == ({(*SITE, *labels): 0} if defined else {})
    assert values[steps.FLAGGED] == {(*SITE, *labels): 0}


def test_every_declared_histogram_is_exported(store, monkeypatch):
    latency = Metric("latency_seconds", "histogram", "Latency.", ("endpoint",), buckets=(1.0, 5.0))
    monkeypatch.setitem(METRICS, latency.name, latency)
    assert f"# TYPE {latency.name} histogram" in render(snapshot({}, []), Exemplars(), "")[0].decode()
    meter = counters.CounterBuffer()
    for seconds in (0.5, 1, 3, 60):
        meter.observe(latency, "a", value=seconds)
    meter.flush(store)
    with store.read() as tx:
        taken = snapshot(counters.read(tx), [])
    page = render(taken, Exemplars(), "")[0].decode().splitlines()
    assert [line.removeprefix(latency.name) for line in page if line.startswith(latency.name)] == [
        '_bucket{endpoint="a",le="1.0"} 2.0',
        '_bucket{endpoint="a",le="5.0"} 3.0',
        '_bucket{endpoint="a",le="+Inf"} 4.0',
        '_count{endpoint="a"} 4.0',
        '_sum{endpoint="a"} 64.5',
    ]
    [request] = MetricStream("one").requests(taken, 1)
    [point] = request.resource_metrics[0].scope_metrics[0].metrics[0].histogram.data_points
    assert (list(point.bucket_counts), point.count, point.sum) == ([2, 1, 1], 4, 64.5)
