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
from .grouping import Grouping, may_be_one
from .parsing import CallParser, ParsedCall
from .pending_counts import PendingCounts
from .step_writer import StepWriter

_AT_ONCE = 50  # Their requests are in memory together.

Read = Callable[[], Content | Skip]


class StepBuffer:
    """Buffers sampled steps, merges duplicates and writes them in batches.

    Call `flush` before reading a buffered step from the store.
    """

    def __init__(
        self,
        *,
        runs: Grouping,
        stored: StoredSteps,
        parser: CallParser,
        writer: StepWriter,
        pending: PendingCounts,
    ) -> None:
        self._runs = runs
        self._stored = stored
        self._parser = parser
        self._writer = writer
        self._pending = pending
        self._waiting: dict[tuple[bytes, bytes], tuple[Step, Read]] = {}

    def add(self, run: Run, step: Step, read: Read) -> None:
        step.run = run.id
        self._waiting[step.trace, step.span] = step, read
        if len(self._waiting) >= _AT_ONCE:
            self.flush()

    def update(self, known: Step, step: Step, read: Read, newer: bool) -> None:
        """Update a stored step from a span that came again, where that says more."""
        # Priced as the step that stays: its service picks the endpoint.
        priced = replace(known, output_tokens=step.output_tokens or known.output_tokens)
        self._writer.update(known, step, self._parser.parse(priced, read()), newer)

    def finish(self) -> None:
        self.flush()
        self._writer.delete_replaced_parts()

    def holds(self, trace: bytes, span: bytes) -> bool:
        return (trace, span) in self._waiting

    def holds_unnamed(self, trace: bytes) -> bool:
        return any(step.trace == trace and not step.agent for step, _ in self._waiting.values())

    def flush(self) -> None:
        taken, self._waiting = self._waiting, {}
        waiting = [(step, self._parser.parse(step, read())) for step, read in taken.values()]
        for step, found in waiting:
            step.conversation_hash = None if isinstance(found, Skip) else found.history.conversation_hash
            step.skip = found.value if isinstance(found, Skip) else ""
        self._writer.write()  # A step that was updated is looked up by its new hash.
        in_store = [self._stored.alike(step) for step, _ in waiting]
        unwritten: dict[int | None, list[Step]] = defaultdict(list)  # By conversation hash.
        for (step, found), alike in zip(waiting, in_store, strict=True):
            run = self._runs.by_id(step.run)
            if duplicate := self._stored.find_duplicate(
                step, [*reversed(unwritten[step.conversation_hash]), *alike]
            ):
                self._stored.merge(step, duplicate)
                self._merge(run, duplicate, *taken[step.trace, step.span], found)
            else:
                self._writer.fill(step, run, found)
                self._stored.add(step)
                self._pending.add(run, step)
            if (kept := duplicate or step).conversation_hash is not None:
                unwritten[kept.conversation_hash].append(kept)
        self._writer.write()

    def _merge(self, run: Run, duplicate: Step, step: Step, read: Read, found: ParsedCall | Skip) -> None:
        if may_be_one(run, other := self._runs.by_id(duplicate.run)):
            self._runs.merge(run, other)
        if duplicate.state != State.OPEN:
            return
        if step.service == duplicate.service and (step.output_tokens or not duplicate.output_tokens):
            self._writer.update(duplicate, step, found)
        else:  # The cost that was found is not the duplicate's.
            self.update(duplicate, step, read, newer=False)
