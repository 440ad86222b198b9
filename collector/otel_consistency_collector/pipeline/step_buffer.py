"""Stores the steps of sampled runs, some dozens at a time.

Each kind of work is done for all of them before the next. Parsing, compressing and SQL evict each other from
the processor's caches, so a step at a time takes far longer.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..model import Content, Skip
from ..store.tables.runs import Run
from ..store.tables.steps import State, Step
from .deduplication import StoredSteps
from .extract import Extract, Extractor
from .grouping import Grouping, may_be_one
from .pending_counts import PendingCounts
from .step_writer import StepWriter

_AT_ONCE = 50  # Their requests are in memory together.

Read = Callable[[], Content | Skip]


class StepBuffer:
    """Whoever needs a waiting step's row, or its place in its run, must `flush` first."""

    def __init__(
        self,
        runs: Grouping,
        stored: StoredSteps,
        extractor: Extractor,
        filler: StepWriter,
        arrivals: PendingCounts,
    ) -> None:
        self._runs = runs
        self._stored = stored
        self._extractor = extractor
        self._filler = filler
        self._arrivals = arrivals
        self._waiting: dict[tuple[bytes, bytes], tuple[Step, Read]] = {}

    def add(self, run: Run, step: Step, read: Read) -> None:
        step.run = run.id
        self._waiting[step.trace, step.span] = step, read
        if len(self._waiting) >= _AT_ONCE:
            self.flush()

    def improve(self, known: Step, step: Step, read: Read, newer: bool) -> None:
        """Take what a span that came again says better."""
        # Priced as the step that stays: its service picks the endpoint.
        priced = replace(known, output_tokens=step.output_tokens or known.output_tokens)
        self._filler.improve(known, step, self._extractor.extract(priced, read()), newer)

    def finish(self) -> None:
        self.flush()
        self._filler.release_replaced()

    def holds(self, trace: bytes, span: bytes) -> bool:
        return (trace, span) in self._waiting

    def holds_unnamed(self, trace: bytes) -> bool:
        return any(step.trace == trace and not step.agent for step, _ in self._waiting.values())

    def flush(self) -> None:
        taken, self._waiting = self._waiting, {}
        waiting = [(step, self._extractor.extract(step, read())) for step, read in taken.values()]
        for step, found in waiting:
            step.tip = None if isinstance(found, Skip) else found.history.tip
        self._filler.write()  # A step that was improved is looked up by its new tip.
        in_store = [self._stored.alike(step) for step, _ in waiting]
        unwritten: dict[int | None, list[Step]] = defaultdict(list)  # By tip.
        for (step, found), alike in zip(waiting, in_store, strict=True):
            run = self._runs.by_id(step.run)
            if twin := self._stored.twin(step, [*reversed(unwritten[step.tip]), *alike]):
                self._join(run, twin, *taken[step.trace, step.span], found)
            else:
                self._filler.fill(step, run, found)
                self._stored.add(step)
                self._arrivals.enter(run, step)
            if (kept := twin or step).tip is not None:
                unwritten[kept.tip].append(kept)
        self._filler.write()

    def _join(self, run: Run, twin: Step, step: Step, read: Read, found: Extract | Skip) -> None:
        if may_be_one(run, other := self._runs.by_id(twin.run)):
            self._runs.merge(run, other)
        if twin.state != State.OPEN:
            return
        if step.service == twin.service and (step.output_tokens or not twin.output_tokens):
            self._filler.improve(twin, step, found)
        else:  # The cost that was found is not the twin's.
            self.improve(twin, step, read, newer=False)
