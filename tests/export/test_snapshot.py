import random
import re
from types import SimpleNamespace

import pytest
from prometheus_client import parser
from prometheus_client.exposition import choose_encoder
from prometheus_client.openmetrics import parser as openmetrics_parser

from otel_consistency_collector.export.otlp_metrics import MetricStream
from otel_consistency_collector.export.prometheus import Exemplars, render
from otel_consistency_collector.export.snapshot import snapshot
from otel_consistency_collector.metrics import METRICS, Metric, Reading, steps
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


@pytest.mark.parametrize("accept", ["", "application/openmetrics-text;version=1.0.0"])
def test_the_page_is_what_the_official_client_writes(accept):
    chance, exemplars = random.Random(0), Exemplars()
    texts = ["a", 'quo"te', "back\\slash", "line\nbreak", "{0}", "名前", "", "# EOF"]
    numbers = [0, 1, 0.25, 1e-9, 123456789.5, 1e22]
    meter, readings = counters.CounterBuffer(), []
    for metric in [*METRICS.values()] * 3:
        labels, value = tuple(chance.choice(texts) for _ in metric.labels), chance.choice(numbers)
        if metric.type == "gauge":
            readings.append(Reading(metric, labels, value))
        elif metric.type == "counter":
            meter.count(metric, *labels, amount=value)
        else:
            meter.observe(metric, *labels, value=0.4)
            exemplars.add(labels, 0.4, b"t" * 16, b"s" * 8)
    page, content_type = render(snapshot(meter._counts, readings), exemplars, accept)
    parse = (openmetrics_parser if accept else parser).text_string_to_metric_families
    families = list(parse(page.decode()))
    encode, expected_type = choose_encoder(accept)
    rewritten = encode(SimpleNamespace(collect=lambda: families)).decode()
    # The parser gives an exemplar's time in nanoseconds.
    assert re.sub(r" \d{10}\.\d+\n", "\n", rewritten) == re.sub(r" \d{10}\.\d+\n", "\n", page.decode())
    samples = [sample for family in families for sample in family.samples]
    assert content_type == expected_type and any(sample.exemplar for sample in samples) == bool(accept)
    read = {(sample.name, frozenset(sample.labels.items())) for sample in samples}
    for each in readings:
        assert (each.metric.name, frozenset(zip(each.metric.labels, each.labels, strict=True))) in read
