"""The file formats that we read. To add one, write a module with a `FORMAT` and list it here."""

from typing import Any

from . import altk_evolve, message_list, otlp
from .format import Format, History, SavedRun

__all__ = ["FORMATS", "Format", "History", "SavedRun", "format_of"]

FORMATS = (  # The first that recognises a record reads it.
    otlp.FORMAT,
    message_list.FORMAT,
    altk_evolve.FORMAT,
)


def format_of(record: Any) -> Format | None:
    return next((each for each in FORMATS if isinstance(record, dict) and each.recognises(record)), None)
