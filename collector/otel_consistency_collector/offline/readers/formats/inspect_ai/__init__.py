"""Inspect AI's logs: `.json`, or the zip archive `.eval`. A sample's `id` is its task."""

from typing import Any

from .....files import Archive, LongList
from .....model import InputError, Json
from ..format import Format
from ..shapes import at
from . import samples, scores

_HEADERS = ("header.json", "_journal/start.json")  # An evaluation that was stopped has only the second.


def _recognises(record: Json) -> bool:
    is_log = at(record, "eval", "task") is not None and bool(record.keys() & {"plan", "samples", "status"})
    return is_log or scores.is_sample(record)


def _from_archive(archive: Archive) -> Json | None:
    if not (header := next((name for name in _HEADERS if name in archive.names), None)):
        return None
    names = [name for name in archive.names if name.startswith("samples/") and name.endswith(".json")]
    log = archive.json(header)

    def sample(name: str) -> Any:
        try:
            return archive.json(name)
        except InputError as error:  # It costs only itself.
            return error

    return log | {"samples": LongList(names, sample)} if isinstance(log, dict) else None


FORMAT = Format(
    name="Inspect AI logs",
    recognises=_recognises,
    long_lists=("samples",),
    from_archive=_from_archive,
    results=scores.results,
    runs=samples.runs,
)
