"""Every metric, declared once. The exporter, the reference page and the dashboards' tests read this."""

from collections.abc import Iterator
from types import ModuleType

from . import causes, guidelines, operations, reliability, steps, watch
from .metric import Meter, Metric, Ratio, Reading

__all__ = ["METRICS", "SECTIONS", "Meter", "Metric", "Ratio", "Reading"]


def _declared(module: ModuleType) -> Iterator[Metric]:
    for value in vars(module).values():
        if isinstance(value, Ratio):
            yield from (value, value.interval, value.tasks)
        elif isinstance(value, Metric):
            yield value


SECTIONS = {
    str(module.__doc__): list(_declared(module))
    for module in (steps, reliability, causes, watch, guidelines, operations)
}
METRICS = {metric.name: metric for section in SECTIONS.values() for metric in section}
