"""OTLP/JSON, as the Collector's file exporter writes it."""

from ....model import Json
from .format import Format

_TRACES_AND_LOGS = {"resourceSpans", "resourceLogs", "resource_spans", "resource_logs"}
_METRICS = {"resourceMetrics", "resource_metrics"}  # The exporter may write all signals to one file.


def requests(record: Json) -> list[Json]:
    return [] if record.keys() & _METRICS else [record]


FORMAT = Format(
    name="OTLP",
    recognises=lambda record: bool(record.keys() & (_TRACES_AND_LOGS | _METRICS)),
    otlp=requests,
)
