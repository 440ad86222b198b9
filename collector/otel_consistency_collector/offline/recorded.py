"""Runs as they were recorded, whatever the file's format."""

from dataclasses import dataclass

from ..files import Problem
from ..model import Decision, Fidelity, Request, RunRecord, Skip


@dataclass(frozen=True, slots=True)
class Step:
    site: str
    request: Request | None = None  # None only beside a `skip`.
    live: Decision | None = None
    fidelity: Fidelity | None = None
    skip: Skip | None = None  # Why it can't be replayed.
    output_tokens: int = 0  # Of the live reply, where the file says.
    trace_id: str = ""
    span_id: str = ""


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    steps: tuple[Step, ...]
    facts: RunRecord  # Its task, outcome and errors. What replay finds is added later.
    service: str = ""
    agent: str = ""


@dataclass(frozen=True, slots=True)
class Recording:
    runs: tuple[Run, ...]
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()  # What had to be assumed.

    @property
    def has_steps(self) -> bool:
        return any(run.steps for run in self.runs)
