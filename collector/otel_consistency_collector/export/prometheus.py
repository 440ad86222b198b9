"""A snapshot as the page that Prometheus scrapes.

The lines are written here, since `prometheus_client` takes ten times as long over them and checks every name
again on each. A test holds the two to the same bytes.
"""

import time
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache

from prometheus_client.exposition import choose_encoder
from prometheus_client.utils import floatToGoString

from ..metrics import METRICS, Metric, steps
from .snapshot import LabelValues, Snapshot

_number: Callable[[float], str] = floatToGoString


class Exemplars:
    """The latest trace in each bucket of the stability histogram, as the end of that bucket's line."""

    def __init__(self) -> None:
        self._latest: dict[tuple[LabelValues, float], str] = {}

    def add(self, labels: LabelValues, stability: float, trace_id: bytes, span_id: bytes) -> None:
        ids = f'span_id="{span_id.hex()}",trace_id="{trace_id.hex()}"'
        text = f" # {{{ids}}} {_number(stability)} {time.time()}"
        self._latest[labels, steps.STABILITY.bucket_of(stability)] = text

    def get(self, labels: LabelValues, bound: float) -> str:
        return self._latest.get((labels, bound), "")

    def keep_only(self, series: Container[LabelValues]) -> None:
        for key in [key for key in self._latest.copy() if key[0] not in series]:
            del self._latest[key]


def render(snapshot: Snapshot, exemplars: Exemplars, accept: str) -> tuple[bytes, str]:
    """Return the body and its content type. Only OpenMetrics carries exemplars."""
    content_type = choose_encoder(accept)[1]
    writer = _Writer(snapshot, exemplars, is_open_metrics="openmetrics" in content_type)
    families = ["".join(writer.family(metric)).encode() for metric in METRICS.values()]
    return b"".join([*families, b"# EOF\n" * writer.is_open_metrics]), content_type


class _Writer:
    def __init__(self, snapshot: Snapshot, exemplars: Exemplars, *, is_open_metrics: bool) -> None:
        self._snapshot, self._exemplars, self.is_open_metrics = snapshot, exemplars, is_open_metrics
        self._escaped = cache(_escaped)

    def family(self, metric: Metric) -> Iterator[str]:
        name, help = metric.name, _escaped(metric.help)
        if not self.is_open_metrics:
            help = help.replace('\\"', '"')
        elif metric.type == "counter":
            name = name.removesuffix("_total")
        yield f"# HELP {name} {help}\n# TYPE {name} {metric.type}\n"
        for part in self._snapshot.parts:
            yield from (self._histogram if metric.type == "histogram" else self._plain)(metric, part)

    def _plain(self, metric: Metric, part: Snapshot) -> Iterator[str]:
        series = _template(metric.name, metric.labels, part.shared_labels)
        for labels, value in sorted(part.values.get(metric, {}).items()):
            yield f"{series(*map(self._escaped, labels))} {_number(value)}\n"

    def _histogram(self, metric: Metric, part: Snapshot) -> Iterator[str]:
        bucket = _template(metric.name + "_bucket", (*metric.labels, "le"), part.shared_labels)
        count, total = (
            _template(metric.name + end, metric.labels, part.shared_labels) for end in ("_count", "_sum")
        )
        has_exemplars = self.is_open_metrics and metric is steps.STABILITY and part is self._snapshot
        for labels, found in sorted(part.distributions.get(metric, {}).items()):
            escaped = list(map(self._escaped, labels))
            for bound, at_most in zip((*metric.buckets, float("inf")), found.at_most, strict=True):
                exemplar = self._exemplars.get(labels, bound) if has_exemplars else ""
                yield f"{bucket(*escaped, _number(bound))} {_number(at_most)}{exemplar}\n"
            yield f"{count(*escaped)} {_number(found.at_most[-1])}\n{total(*escaped)} {_number(found.sum)}\n"


def _template(name: str, labels: tuple[str, ...], shared: Mapping[str, str]) -> Callable[..., str]:
    """Return what writes a series' name and labels, given their escaped values."""
    values = {label: f"{{{position}}}" for position, label in enumerate(labels)} | dict(shared)
    pairs = ",".join(f'{label}="{value}"' for label, value in sorted(values.items()))
    return (name + "{{" + pairs + "}}" if pairs else name).format


def _escaped(text: str) -> str:
    return text.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")
