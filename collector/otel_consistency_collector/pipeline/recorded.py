"""Runs from files, grouped by the very code that groups live traffic."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..ingest import Reader
from ..model import Batch, Content, Skip, Tags
from ..settings import Settings
from ..store import Transaction, open_store
from ..store.tables import runs, steps
from ..store.tables.labels import Labels
from ..store.tables.runs import Run
from .intake import Intake


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedStep:
    trace_id: bytes
    span_id: bytes
    model: str
    site: str
    content: Content | Skip  # Content has passed the allow-list.
    output_tokens: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedRun:
    id: str  # The run id, else the conversation id, else the first trace's.
    service: str
    tags: Tags
    started: float
    steps: tuple[RecordedStep, ...]  # In order of time. None at all, where there is only an outcome.
    had_error: bool
    tool_error: bool
    repeated_call: bool | None


def group_runs(
    batches: Iterable[Batch], reader: Reader, allowed_fields: tuple[str, ...] = ()
) -> list[RecordedRun]:
    with TemporaryDirectory() as folder:
        settings = Settings.model_validate({"data_dir": Path(folder), "allowed_fields": allowed_fields})
        intake = Intake(settings, reader, Labels(settings.max_label_values), estimate_cost=lambda *_: 0)
        with closing(open_store(settings)) as store, store.write() as tx:
            for batch in batches:
                intake.process(tx, batch, rate=1)
            return [_recorded(tx, run) for run in runs.with_steps_or_outcome(tx)]


def _recorded(tx: Transaction, run: Run) -> RecordedRun:
    recorded = tuple(
        RecordedStep(
            trace_id=step.trace,
            span_id=step.span,
            model=step.model,
            site=step.site,
            content=(not step.skip and steps.content(tx, step)) or Skip(step.skip),
            output_tokens=step.output_tokens,
        )
        for step in steps.of_run(tx, run.id)
    )
    outcome = None if run.outcome is None else bool(run.outcome)
    return RecordedRun(
        id=run.name or run.conversation or (recorded[0].trace_id if recorded else run.trace).hex(),
        service=run.service,
        tags=Tags(
            run_id=run.name,
            conversation_id=run.conversation,
            agent=run.agent,
            task_id=run.task,
            tier=run.tier,
            scenario=run.scenario,
            outcome=outcome,
            arm=run.arm,
            relation=run.relation,
        ),
        started=run.started,
        steps=recorded,
        had_error=bool(run.failed or run.tool_error),
        tool_error=bool(run.tool_error),
        repeated_call=None if run.repeated_call is None else bool(run.repeated_call),
    )
