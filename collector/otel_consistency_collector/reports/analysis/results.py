"""What `analyze` found. A score card is of one mode, so that no figure can mix the two."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ...budget import Cost
from ...files import Problem
from ...model import (
    Comparison,
    Decision,
    Fidelity,
    Mode,
    Request,
    RunRecord,
    Skip,
    StepRecord,
    diverged,
)
from ...model.recorded import Recording, Run
from ...settings import Settings

if TYPE_CHECKING:
    from ...estimate import Reliability

_NO_DECISION = (Skip.OWN_REPLAY, Skip.CALL_FAILED, Skip.CACHE_WARMUP)
LEFT_UNDONE = (Skip.BUDGET, Skip.TOO_COSTLY, Skip.REPLAY_FAILED)
_OFFLINE_ADVICE = {
    Skip.BUDGET: "The token limit was reached. Run the command again to go on, or raise `--token-limit`.",
    Skip.TOO_COSTLY: "One replay could cost more than the token limit. Raise `--token-limit`.",
}


@dataclass(frozen=True, slots=True)
class StepResult:
    """One step's replay in one mode, or why there was none."""

    number: int  # In its run, from 1.
    site: str
    request: Request | None = field(repr=False)  # As recorded.
    live: Decision | None = field(repr=False)
    fidelity: Fidelity | None
    trace_id: str  # Empty, like `span_id`, where the file is not OTLP.
    span_id: str
    candidates: tuple[Decision, ...] = field(default=(), repr=False)
    comparison: Comparison | None = None  # None exactly where there is a `skip`.
    flagged: bool = False
    skip: Skip | None = None
    mode: Mode = Mode.FAITHFUL

    @property
    def stability(self) -> float | None:
        return self.comparison.stability if self.comparison else None

    @property
    def stability_range(self) -> tuple[float, float] | None:
        """The stability if every unsure pair differs, and if none does."""
        return self.comparison.stability_range if self.comparison else None

    @property
    def differences(self) -> tuple[str, ...]:
        return self.comparison.differences if self.comparison else ()

    @property
    def diverged(self) -> bool | None:
        """Whether the live decision is none of the candidates. Known only for a request sent as it was."""
        matches = self.comparison.live_matches if self.comparison and self.live else None
        return diverged(self.mode, self.fidelity, matches)

    @property
    def advice(self) -> str:
        """Why the step was skipped, and what to do about it."""
        return _OFFLINE_ADVICE.get(self.skip, self.skip.advice) if self.skip else ""


@dataclass(frozen=True, slots=True)
class ScoreCard:
    """One run's steps in one mode."""

    run: Run = field(repr=False)
    mode: Mode
    steps: tuple[StepResult, ...]
    stress: "ScoreCard | None" = None  # Beside a faithful card: its steps recorded below temperature 0.5.
    last_request: StepResult | None = None  # Replayed for a gate, and no part of the score.

    @property
    def id(self) -> str:
        return self.run.id

    @property
    def scored(self) -> tuple[StepResult, ...]:
        return tuple(step for step in self.steps if step.stability is not None)

    @property
    def decisions(self) -> int:
        """The steps that the score is over. A failed call decided nothing."""
        return sum(step.skip not in _NO_DECISION for step in self.steps)

    @property
    def score(self) -> float | None:
        """The mean stability of the steps. An unscored one counts as 0, so a gap never helps."""
        return self._mean(unscored=0)

    @property
    def score_at_most(self) -> float | None:
        return self._mean(unscored=1)

    @property
    def weakest(self) -> StepResult | None:
        """The first of the least stable steps."""
        return min(self.scored, key=lambda step: step.stability or 0, default=None)

    def passes(self, fail_under: float) -> bool:
        if self.last_request and (self.last_request.stability or 0) < fail_under:
            return False
        return not self.decisions or (self.score is not None and self.score >= fail_under)

    def _mean(self, unscored: float) -> float | None:
        known = [step.stability or 0 for step in self.scored]
        if not known:
            return None
        # Rounded, so that a mean of 1.0, 1.0 and 0.4 is not a hair under a gate of 0.8.
        return round((sum(known) + unscored * (self.decisions - len(known))) / self.decisions, 12)


@dataclass(frozen=True)
class Findings:
    """The score cards of an analysis, and what it cost."""

    runs: tuple[ScoreCard, ...]
    mode: Mode  # Of the cards in `runs`.
    expected: Cost
    spent: Cost  # By this call. What it resumed from was paid for earlier.
    resumed: int  # Replays that an interrupted call had already made.
    recording: Recording = field(repr=False)
    settings: Settings = field(repr=False)
    judging: tuple[str, ...] = ()  # What a judge did, or why it did nothing.

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The records that could not be read."""
        return self.recording.problems

    @property
    def steps(self) -> tuple[StepResult, ...]:
        return tuple(step for card in self.runs for step in card.steps)

    @property
    def scored_steps(self) -> int:
        return sum(len(card.scored) for card in self.runs)

    @property
    def complete(self) -> bool:
        """False where the token limit or a failing endpoint left steps that could have been scored."""
        cards = (card for main in self.runs for card in (main, main.stress) if card)
        steps = (step for card in cards for step in (*card.steps, card.last_request) if step)
        return not any(step.skip in LEFT_UNDONE for step in steps)

    def passes(self, fail_under: float) -> bool:
        """Whether every run scores at least this. Never true where nothing was scored."""
        return self.scored_steps > 0 and all(card.passes(fail_under) for card in self.runs)

    @cached_property
    def reliability(self) -> "Reliability":
        """Pass^k and its kin over all the runs, from their outcomes and their faithful replays."""
        return self._reliability([record for records in self._records.values() for record in records])

    @cached_property
    def reliability_by_agent(self) -> dict[tuple[str, str], "Reliability"]:
        """The same for each service and agent. Pooled, a steady agent would hide an unsteady one."""
        if len(self._records) == 1:
            return dict.fromkeys(self._records, self.reliability)
        return {owner: self._reliability(records) for owner, records in sorted(self._records.items())}

    @cached_property
    def _records(self) -> dict[tuple[str, str], list[RunRecord]]:
        found = defaultdict(list)
        for card in self.runs:
            found[card.run.service, card.run.agent].append(_record(card))
        for run in self.recording.runs:
            if not run.steps:
                found[run.service, run.agent].append(_facts(run))
        return found

    def _reliability(self, records: list[RunRecord]) -> "Reliability":
        from ...estimate import reliability

        return reliability(records, self.settings.reported_ks, target=self.settings.completion_target)


def _facts(run: Run) -> RunRecord:
    task = run.facts.task_id  # Two agents that attempt one task are not repeats of each other.
    return replace(run.facts, task_id=task and repr((run.service, run.agent, task)))


def _record(card: ScoreCard) -> RunRecord:
    scored = tuple(
        StepRecord(
            site=step.site,
            candidates=len(step.candidates),
            live_matches=step.comparison.live_matches if step.live else None,
            group_sizes=tuple(sorted(Counter(step.comparison.groups).values(), reverse=True)),
        )
        for step in card.steps
        if step.comparison and card.mode is Mode.FAITHFUL
    )
    return replace(_facts(card.run), steps=card.decisions, scored=scored)
