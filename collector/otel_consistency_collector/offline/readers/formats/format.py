"""What a file format provides: a test for its records, and translations of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....files import Archive
from ....model import InputError, Json


@dataclass(frozen=True, slots=True, kw_only=True)
class History:
    """Messages in any style that `messages` reads, and the request fields that went with them."""

    parameters: Json  # Such as `model` and `tools`. What is no request field is ignored.
    context: Sequence[Any] = ()  # Sent, but not scored.
    messages: Sequence[Any] = ()  # Each reply among these is a step.
    unanswered: bool = False  # All of it together is a step too, whose reply was not saved.
    prefixed: bool = False  # The model is named as for LiteLLM, such as `openai/gpt-4o`.


@dataclass(frozen=True, slots=True)
class SavedRequest:
    """A request body of any provider API, as it was sent."""

    body: Json
    answer: Any = None  # The whole response, its message or its text.


@dataclass(frozen=True, slots=True)
class SavedRun:
    fields: Json  # Any of `id`, `task_id`, `trial`, `outcome`, `error`, `agent`, `tier` and `scenario`.
    parts: Iterable[History | SavedRequest]  # If it raises InputError, that costs only this run.
    notes: Sequence[str] = ()  # What had to be assumed. Each is shown once for a file.
    may_be_empty: bool = False  # A run that failed before any reply is no bad record.
    may_be_request: bool = False  # Its unanswered end is no step, but a gate must see it.


@dataclass(frozen=True, slots=True)
class Result:
    """One run of an evaluation."""

    fields: Json  # Its columns, as a plain table in JSON would have them.
    messages: Sequence[Any] = ()
    note: str = ""  # What the tool's rule did to it, with `{}` for the number of such runs.


@dataclass(frozen=True, slots=True)
class Stated:
    """The share of successes that a file states."""

    name: str
    value: float
    by_task: bool = False  # Each task weighs the same, however often it ran.


@dataclass(frozen=True, slots=True, kw_only=True)
class Results:
    """The runs of an evaluation, and how its tool counts them."""

    runs: Iterable[Result | InputError]
    task: str  # The names of columns.
    outcome: str
    rule: str  # For errored and null runs.
    words: Mapping[str, str] = field(default_factory=dict)  # The tool's own outcomes, as numbers.
    apart: Sequence[str] = ()  # Columns whose every value has tasks of its own.
    suite: str = ""  # Its tasks are not those of another suite that have the same ids.
    if_uneven: str = ""  # A note for when some tasks have more runs than others.
    has_run_ids: bool = False  # No two runs have the same `id`, so an equal row is a copy.
    stated: Stated | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    """One tool's kind of record. A translation raises InputError for a record that it can't read."""

    name: str
    recognises: Callable[[Json], bool]  # By the format's own marks.
    long_lists: tuple[str, ...] = ()  # The paths of the lists that grow with the file. They may be LongLists.
    from_archive: Callable[[Archive], Json | None] | None = None  # The record that a zip archive holds.
    # From the first lines of a CSV, if it is of this format: what makes records of each later line.
    from_csv: Callable[[list[list[str]]], Callable[[list[str]], Iterable[Json]] | None] | None = None
    results: Callable[[Json], Results] | None = None
    runs: Callable[[Json], Iterable[SavedRun]] | None = None
    otlp: Callable[[Json], Iterable[Json]] | None = None  # As OTLP/JSON export requests.
    is_partial: Callable[[Json], Any] = lambda _: False  # Whether a download says that spans are missing.
