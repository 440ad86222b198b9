"""Every metric, declared once. The exporter, the reference page and the dashboards' tests read this."""

from . import guidelines, operations, reliability, steps, watch
from .metric import Meter, Metric, Reading

__all__ = ["METRICS", "SECTIONS", "Meter", "Metric", "Reading"]

SECTIONS = {
    str(module.__doc__): [value for value in vars(module).values() if isinstance(value, Metric)]
    for module in (steps, reliability, watch, guidelines, operations)
}
METRICS = {metric.name: metric for section in SECTIONS.values() for metric in section}
