"""Invented series of every metric, for the dashboards' queries."""

from itertools import product

from otel_consistency_collector.metrics import METRICS

# The value of each label that a query chooses by. Any other label gets the two `names`.
VALUES = {
    "mode": ["faithful"],
    "fidelity": ["exact"],
    "k": ["3"],
    "method": ["measured"],
    "bound": ["lower", "upper"],
    "period": ["baseline", "recent"],
    "relation": ["related"],
    "response": ["any", "changed"],
    "result": ["ok", "auth"],
}
PARTS = ["version", "prompt", "tools", "served_model"]


def exported(names=("a", "b")):
    """Two series of every metric: a name, labels, whether it counts, and a value or a rise per minute."""
    for number, metric in enumerate(METRICS.values(), 1):
        for which, part in product((0, -1), PARTS if "part" in metric.labels else [""]):
            values = VALUES | {"part": [part]}
            labels = {label: values.get(label, names)[which] for label in metric.labels}
            if "bound" in labels or "result" in labels:
                labels |= dict.fromkeys(labels.keys() - values.keys(), names[0])
            size = number - which
            if metric.type != "histogram":
                yield metric.name, labels, metric.type == "counter", size
                continue
            yield metric.name + "_sum", labels, True, 6 * size
            yield metric.name + "_count", labels, True, 8 * size
            yield metric.name + "_bucket", labels | {"le": "0.6"}, True, 4 * size
            yield metric.name + "_bucket", labels | {"le": "+Inf"}, True, 8 * size
