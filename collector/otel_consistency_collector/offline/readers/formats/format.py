"""What a file format provides: a test for its records, and translations of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ....model import Json


@dataclass(frozen=True, slots=True, kw_only=True)
class History:
    """Messages in any style that `messages.py` reads, and the request fields that went with them."""

    parameters: Json  # Such as `model` and `tools`. What is no request field is ignored.
    context: Sequence[Any] = ()  # Sent, but not scored.
    messages: Sequence[Any] = ()  # Each reply among these is a step.
    unanswered: bool = False  # All of it together is a step too, whose reply was not saved.


@dataclass(frozen=True, slots=True)
class SavedRun:
    fields: Json  # Any of `id`, `task_id`, `trial`, `outcome`, `error`, `agent`, `tier` and `scenario`.
    histories: Sequence[History]


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    """One tool's kind of record. A translation raises InputError for a record that it can't read."""

    name: str
    recognises: Callable[[Json], bool]  # By the format's own marks.
    runs: Callable[[Json], Iterable[SavedRun]] | None = None
    otlp: Callable[[Json], Iterable[Json]] | None = None  # As OTLP/JSON export requests.
