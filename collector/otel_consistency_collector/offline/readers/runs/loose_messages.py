"""Joins messages that are records of their own, such as one on each line, into one record for the run."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ....files import Problem, Record
from ..formats import format_of
from ..messages import is_message
from .conversations import UNREADABLE


def with_messages_joined(records: Iterable[Record | Problem]) -> Iterator[Record | Problem]:
    """Every list of messages comes out as an object with `messages`. Other records pass through."""
    first: Record | None = None
    messages: list[Any] = []
    for record in records:
        if isinstance(record, Problem):
            messages += [UNREADABLE] * bool(first and not first.array)  # It may have been a message.
            yield record
            continue
        if isinstance(record.value, list) and any(map(is_message, record.value)):
            record = replace(record, value={"messages": record.value})
        continues = first is not None and first.array == record.array
        is_run = format_of(record.value) and not ("content" in record.value and is_message(record.value))
        # In an array of messages, whatever is not a run is taken for a message, so that its loss shows.
        is_loose = not is_run and (is_message(record.value) or (continues and record.array))
        if first and not (is_loose and continues):
            yield Record(first.file, first.line, {"messages": messages})
            first, messages = None, []
        if is_loose:
            first = first or record
            messages += [UNREADABLE] * (record.item - 1 - len(messages))  # The items that are missing.
            messages.append(record.value)
        else:
            yield record
    if first:
        yield Record(first.file, first.line, {"messages": messages})
