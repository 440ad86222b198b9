"""The service's metrics, read from its store or from its page."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from prometheus_client.parser import text_string_to_metric_families

from ..metrics import METRICS, Metric
from ..store import Transaction
from ..store.tables import counters


@dataclass(frozen=True, slots=True)
class Counts:
    series: dict[counters.Series, float]

    @classmethod
    def of_store(cls, tx: Transaction) -> Self:
        return cls(counters.read(tx))

    @classmethod
    def of_page(cls, text: str) -> Self:
        """Raises ValueError where the text is not in Prometheus's format."""
        return cls(
            {
                (metric.name, tuple(sample.labels.get(name, "") for name in metric.labels)): sample.value
                for family in text_string_to_metric_families(text)
                for sample in family.samples
                if (metric := METRICS.get(sample.name))
            }
        )

    def by(self, metric: Metric, *names: str, **wanted: str) -> Counter[tuple[str, ...]]:
        """Sums by the labels named, over the series that have the values wanted. Zeros are left out."""
        sums: Counter[tuple[str, ...]] = Counter()
        for (name, values), value in self.series.items():
            labels = dict(zip(metric.labels, values, strict=False))
            if name == metric.name and wanted.items() <= labels.items():
                sums[tuple(labels[label] for label in names)] += round(value)
        return +sums

    def total(self, metric: Metric, **wanted: str) -> int:
        return self.by(metric, **wanted).total()

    def amount(self, metric: Metric) -> float:
        """The total of a counter that is no count."""
        return sum(value for (name, _), value in self.series.items() if name == metric.name)

    def gauge(self, metric: Metric) -> float | None:
        return self.series.get((metric.name, ()))
