"""OTLP/JSON, as the Collector's file exporter writes it."""

from collections.abc import Iterator

from ....files import LongList
from ....model import Json
from .format import Format
from .spans import batches

_SIGNALS = (
    ("resourceSpans", "scopeSpans", "spans"),
    ("resourceLogs", "scopeLogs", "logRecords"),
    ("resource_spans", "scope_spans", "spans"),
    ("resource_logs", "scope_logs", "log_records"),
)
_METRICS = {"resourceMetrics", "resource_metrics"}  # The exporter may write all signals to one file.

_MARKS = {path[0] for path in _SIGNALS} | _METRICS


def long_lists(*path: str) -> tuple[str, ...]:
    return tuple(".".join(path[:depth]) for depth in range(1, len(path) + 1))


def requests(record: Json) -> Iterator[Json]:
    for path in _SIGNALS:
        if path[0] in record:
            yield from pieces({path[0]: record[path[0]]}, *path)


def pieces(holder: Json, name: str, *below: str) -> Iterator[Json]:
    """Copies of an object that share out a long list among them, and hold only plain lists."""
    listed = holder.get(name) if isinstance(holder, dict) else None
    if not isinstance(listed, LongList):
        yield holder
    elif below:
        yield from (holder | {name: [piece]} for item in listed for piece in pieces(item, *below))
    else:
        yield from (holder | {name: batch} for batch in batches(listed))


FORMAT = Format(
    name="OTLP",
    recognises=lambda record: bool(record.keys() & _MARKS),
    long_lists=tuple(path for signal in _SIGNALS for path in long_lists(*signal)),
    otlp=requests,
)
