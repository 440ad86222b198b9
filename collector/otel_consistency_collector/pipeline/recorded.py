"""Runs from files, grouped by the very code that groups live traffic."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..ingest import Reader
from ..model import Batch, Content, OutcomeReport, Skip, Tags
from ..settings import Settings
from ..store import Transaction, open_store
from ..store.tables import runs, steps
from ..store.tables.labels import Labels
from ..store.tables.runs import Run
from . import outcomes
from .intake import Intake


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedStep:
    trace_id: bytes
    span_id: bytes
    agent: str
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


class RunGrouper:
    """Groups batches in a temporary store, so that they need not fit in memory. Close it."""

    def __init__(self, reader: Reader, allowed_fields: tuple[str, ...] = ()) -> None:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            settings = Settings.model_validate({"data_dir": folder, "allowed_fields": allowed_fields})
            self._intake = Intake(settings, reader, Labels(settings.max_label_values), lambda *_: 0)
            self._tx = stack.enter_context(stack.enter_context(closing(open_store(settings))).write())
            self.close = stack.pop_all().close

    def add(self, batch: Batch) -> None:
        self._intake.process(self._tx, Batch(batch.observations, batch.fragments), rate=lambda service: 1)

    def add_outcomes(self, reports: Sequence[OutcomeReport]) -> list[outcomes.Fate]:
        """After the last batch."""
        return outcomes.record_last(self._tx, reports)

    def runs(self, on_progress: Callable[[int, int], None]) -> Iterator[RecordedRun]:
        found = runs.with_steps_or_outcome(self._tx)
        for done, run in enumerate(found):
            on_progress(done, len(found))
            yield _recorded(self._tx, run)


def _recorded(tx: Transaction, run: Run) -> RecordedRun:
    recorded = tuple(
        RecordedStep(
            trace_id=step.trace,
            span_id=step.span,
            agent=step.agent,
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
