"""Runs as a file recorded them, whatever its format."""

from dataclasses import dataclass

from .decision import Decision
from .problem import Problem
from .request import Fidelity, Request
from .run import RunRecord
from .skip import Skip


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    site: str
    request: Request | None = None  # None only beside a `skip`.
    live: Decision | None = None
    fidelity: Fidelity | None = None
    skip: Skip | None = None  # Why it can't be replayed.
    output_tokens: int = 0  # Of the live reply, where the file says.
    agent: str = ""  # Where it is not the run's, as after a handoff.
    trace_id: str = ""
    span_id: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    id: str
    steps: tuple[Step, ...]
    facts: RunRecord  # Its task, outcome and errors. What replay finds is added later.
    service: str = ""
    agent: str = ""
    last_request: Step | None = None  # All its messages, where the record may be a saved request instead.


@dataclass(frozen=True, slots=True)
class FileFormat:
    """What a file was read as."""

    file: str
    format: str
    libraries: tuple[str, ...] = ()  # The instrumentation scopes of its model calls, where it holds spans.


@dataclass(frozen=True, slots=True)
class Recording:
    """All that was read from the files of one command."""

    runs: tuple[Run, ...]
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()  # What had to be assumed.
    files: tuple[FileFormat, ...] = ()

    @property
    def has_steps(self) -> bool:
        return any(run.steps for run in self.runs)
