"""What the reliability figures need to know about a run that has ended."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class StepRecord:
    """A step that was replayed faithfully and scored."""

    site: str = ""
    candidates: int = 0
    live_matches: int | None = None  # Candidates that are the live decision. None where that is unknown.
    group_sizes: tuple[int, ...] = ()  # Candidates for each distinct decision.


@dataclass(frozen=True, slots=True)
class RunRecord:
    task_id: str = ""  # A run without one is a task of its own.
    outcome: bool | None = None
    started: float = 0.0  # Orders the runs of a task.
    steps: int = 0  # All of them: `steps - len(scored)` are unscored.
    scored: tuple[StepRecord, ...] = ()
    weights: tuple[float, ...] = ()  # How many steps each of those stands for, if a random part was chosen.
    rate: float = 1.0  # Its chance of being sampled for replay.
    tier: str = ""
    scenario: str = ""
    arm: str = ""
    relation: str = ""
    had_error: bool | None = None  # Any error anywhere in the run. None where that is unknown.
    tool_errors: int = 0
    repeated_call: bool | None = None  # Whether it repeated a call after that call had failed.
