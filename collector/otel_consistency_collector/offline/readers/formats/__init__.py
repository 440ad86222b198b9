"""The file formats that we read. To add one, write a module with a `FORMAT` and list it here."""

from collections.abc import Iterator
from typing import Any

from ....files import Archive, Problem, Record, UserFile, is_archive, records_of
from ....model import InputError
from . import (
    altk_evolve,
    atif,
    harbor,
    inspect_ai,
    jaeger,
    langchain,
    message_list,
    otlp,
    phoenix,
    promptfoo,
    saved_request,
    swe_agent,
    tau2_bench,
    tempo,
    terminal_bench,
)
from .format import Format, History, Result, Results, SavedRequest, SavedRun, Stated

__all__ = [
    "FORMATS",
    "Format",
    "History",
    "Result",
    "Results",
    "SavedRequest",
    "SavedRun",
    "Stated",
    "format_of",
    "saved_records",
]

FORMATS = (  # The first that recognises a record reads it, so the looser ones come last.
    otlp.FORMAT,
    jaeger.FORMAT,
    tempo.FORMAT,
    phoenix.FORMAT,
    promptfoo.FORMAT,
    inspect_ai.FORMAT,
    terminal_bench.FORMAT,
    harbor.FORMAT,
    tau2_bench.FORMAT,
    swe_agent.FORMAT,
    atif.FORMAT,
    langchain.FORMAT,
    saved_request.FORMAT,
    altk_evolve.FORMAT,
    message_list.FORMAT,
    altk_evolve.STEPS,
)


def format_of(record: Any) -> Format | None:
    return next((each for each in FORMATS if isinstance(record, dict) and each.recognises(record)), None)


def saved_records(file: UserFile, long_lists: tuple[str, ...] = ()) -> Iterator[Record | Problem] | None:
    """The records of a JSON file or of an archive. None for an archive of no format that we read."""
    if not is_archive(file):
        return records_of(file, {*long_lists, *(path for each in FORMATS for path in each.long_lists)})
    try:
        archive = Archive(file)
        found = next(
            filter(None, (each.from_archive(archive) for each in FORMATS if each.from_archive)), None
        )
    except InputError as error:
        return iter([Problem(file.name, 0, file.damage or str(error))])
    return iter([Record(file.name, 0, found)]) if found else None
