"""Runs and steps as flat rows, for `otel-consistency export`. What is unknown is None."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from .. import providers
from ..model import Json
from ..providers.turn import question
from ..store import Store, Transaction
from ..store.queries import exporting
from ..store.queries.exporting import RunScores
from ..store.tables import scores, steps
from ..store.tables.runs import RUNS, Run
from ..store.tables.scores import Score
from ..store.tables.steps import Step

_PAGE, _PAGE_WITH_CONTENT = 500, 20  # Rows in memory at once.


@dataclass(frozen=True, slots=True)
class Scope:
    """None selects all."""

    service: str | None = None
    agent: str | None = None
    since: float = 0
    until: float = float("inf")

    def holds(self, service: str, agent: str, started: float) -> bool:
        is_named = self.service in (None, service) and self.agent in (None, agent)
        return is_named and self.since <= started < self.until


class Rows(NamedTuple):
    columns: Sequence[str]
    rows: Iterator[Json]


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _outcome(run: Run) -> str | None:
    return None if run.outcome is None else "success" if run.outcome else "failure"


_RUN_COLUMNS: dict[str, Callable[[Run, RunScores], object]] = {
    "run": lambda run, _: run.id,
    "run_id": lambda run, _: run.name,
    "conversation_id": lambda run, _: run.conversation,
    "trace_id": lambda run, _: run.trace.hex(),
    "service": lambda run, _: run.service,
    "version": lambda run, _: run.version,
    "agent": lambda run, _: run.agent,
    "task_id": lambda run, _: run.task,
    "tier": lambda run, _: run.tier,
    "scenario": lambda run, _: run.scenario,
    "started": lambda run, _: _time(run.started),
    "outcome": lambda run, _: _outcome(run),
    "outcome_source": lambda run, _: _outcome(run) and run.outcome_source,
    "span_failed": lambda run, _: bool(run.failed),
    "steps": lambda run, _: run.steps,
    "sampled": lambda run, _: run.sampled if run.rate_is_final else None,
    "sample_rate": lambda run, _: run.rate if run.rate_is_final else None,
    "scored_steps": lambda _, found: found.scored,
    "flagged_steps": lambda _, found: found.flagged if found.scored else None,
    "lowest_stability": lambda _, found: found.lowest_stability,
    "guideline_arm": lambda run, _: run.arm,
    "guideline_relation": lambda run, _: run.relation,
}
_STEP_COLUMNS: dict[str, Callable[[Step, Run], object]] = {
    "step": lambda step, _: step.id,
    "run": lambda _, run: run.id,
    "run_id": lambda _, run: run.name,
    "task_id": lambda _, run: run.task,
    "outcome": lambda _, run: _outcome(run),
    "trace_id": lambda step, _: step.trace.hex(),
    "span_id": lambda step, _: step.span.hex(),
    "service": lambda step, _: step.service,
    "version": lambda step, _: step.version,
    "agent": lambda step, run: step.agent or run.agent,
    "site": lambda step, _: step.site,
    "model": lambda step, _: step.model,
    "started": lambda step, _: _time(step.started),
    "seconds": lambda step, _: round(step.ended - step.started, 3),
    "input_tokens": lambda step, _: step.input_tokens or None,
    "output_tokens": lambda step, _: step.output_tokens or None,
    "kind": lambda step, _: step.kind,
    "fidelity": lambda step, _: step.fidelity,
    "state": lambda step, _: step.state,
    "skip_reason": lambda step, _: step.skip,
    "weight": lambda step, _: step.weight,
}
_SCORE_COLUMNS: dict[str, Callable[[Score], object]] = {
    "mode": lambda score: score.mode,
    "k": lambda score: len(score.classes.split()),
    "stability": lambda score: score.stability,
    "sure_flip_rate": lambda score: score.sure_flips,
    "flagged": lambda score: bool(score.flagged),
    "diverged": lambda score: bool(score.diverged),
    "served_model": lambda score: score.served_model,
}
_CONTENT_COLUMNS = ("question", "decision", "candidates", "groups", "request")


def run_rows(store: Store, scope: Scope) -> Rows:
    def read(tx: Transaction, page: Sequence[Run]) -> list[Json]:
        # One with no service is only an outcome that waits for its spans.
        runs = [run for run in page if run.service and (run.steps or run.outcome is not None)]
        runs = [run for run in runs if scope.holds(run.service, run.agent, run.started)]
        found = exporting.scores_by_run(tx, [run.id for run in runs])
        return [
            _known({name: value(run, found.get(run.id, RunScores())) for name, value in _RUN_COLUMNS.items()})
            for run in runs
        ]

    return Rows(list(_RUN_COLUMNS), exporting.all_runs(store, read, _PAGE))


def step_rows(store: Store, scope: Scope, *, with_content: bool = False) -> Rows:
    """A row for each mode in which a step was scored, or one if it was not."""

    def read(tx: Transaction, page: Sequence[Step]) -> list[Json]:
        runs = {run.id: run for run in RUNS.get_many(tx, {step.run for step in page})}
        chosen = [s for s in page if scope.holds(s.service, s.agent or runs[s.run].agent, s.started)]
        scored, rows = exporting.scores_by_step(tx, [step.id for step in chosen]), []
        for step in chosen:
            facts = {name: value(step, runs[step.run]) for name, value in _STEP_COLUMNS.items()}
            own: Sequence[Score | None] = scored.get(step.id) or [None]
            for score in own:
                figures = {name: score and value(score) for name, value in _SCORE_COLUMNS.items()}
                rows.append(_known(facts | figures | (_content(tx, step, score) if with_content else {})))
        return rows

    columns = [*_STEP_COLUMNS, *_SCORE_COLUMNS, *(_CONTENT_COLUMNS if with_content else ())]
    return Rows(columns, exporting.all_steps(store, read, _PAGE_WITH_CONTENT if with_content else _PAGE))


def _content(tx: Transaction, step: Step, score: Score | None) -> Json:
    content, replayed = steps.content(tx, step), score and scores.load_candidates(tx, score)
    return {
        "question": content and question(providers.turns(content.request)),
        "decision": content and content.decision and asdict(content.decision),
        "candidates": replayed and [asdict(candidate) for candidate in replayed[0]],
        "groups": score and list(map(int, score.classes.split())),
        "request": content and content.request.body,
    }


def _known(row: Json) -> Json:
    return {name: None if value == "" else value for name, value in row.items()}
