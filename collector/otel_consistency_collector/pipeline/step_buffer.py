"""Takes the steps of sampled runs: it parses them as they come, and merges and fills them in at the end.

Only then are all their hashes known, so that one query can look for the twins of them all.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..model import Content, Observation, Skip
from ..store import Transaction
from ..store.engines.base import chunks
from ..store.tables import steps
from ..store.tables.runs import Run
from ..store.tables.steps import State, Step
from .deduplication import StoredSteps
from .grouping import Grouping, may_be_one
from .parsing import CallParser, ParsedCall
from .pending_counts import PendingCounts
from .step_writer import StepWriter

_AT_ONCE = 50  # Their requests are in memory together.

Read = Callable[[], Content | Skip]


@dataclass(slots=True)
class _Report:
    """One span's view of a call."""

    step: Step
    read: Read
    is_newer: bool  # It has more log events than any earlier view.
    found: ParsedCall | Skip = Skip.NO_CONTENT


class StepBuffer:
    """Buffers a batch's sampled steps, and the agent spans that may name them, in their order."""

    def __init__(
        self,
        tx: Transaction,
        *,
        runs: Grouping,
        stored: StoredSteps,
        parser: CallParser,
        writer: StepWriter,
        pending: PendingCounts,
    ) -> None:
        self._tx = tx
        self._runs = runs
        self._stored = stored
        self._parser = parser
        self._writer = writer
        self._pending = pending
        self._waiting: list[_Report | Observation] = []
        self._unparsed: list[_Report] = []

    def add(self, run: Run, step: Step, read: Read, *, is_newer: bool) -> None:
        """Add a new step, or a span that came again and may say more."""
        step.run = run.id
        self._waiting.append(report := _Report(step, read, is_newer))
        self._unparsed.append(report)

    def add_agent(self, seen: Observation) -> None:
        self._waiting.append(seen)

    def parse(self) -> None:
        """Parse what has been added, so that a later step can be seen to continue it."""
        for reports in chunks(self._unparsed, _AT_ONCE):
            self._parse(reports)
        self._unparsed.clear()

    def _parse(self, reports: list[_Report]) -> None:
        parsed = self._parser.parse([(report.step, report.read()) for report in reports])
        for report, found in zip(reports, parsed, strict=True):
            step, report.found = report.step, found
            if isinstance(found, Skip):
                step.skip = found.value
                continue
            step.conversation_hash = found.history.conversation_hash
            if found.history.depth > (run := self._runs.by_id(step.run)).depth:
                self._runs.advance(run, found.history)

    def finish(self) -> None:
        self.parse()
        reports = [each for each in self._waiting if isinstance(each, _Report)]
        self._writer.expect(len(reports))
        continued = {
            (self._runs.by_id(each.step.run).id, each.found.continues)
            for each in reports
            if isinstance(each.found, ParsedCall) and each.found.continues is not None
        }
        stored = steps.with_requests(self._tx, continued)
        self._runs.load_by_messages([each.step for each in reports], self._stored)
        safe = self._safe(reports, set(stored))
        for each in self._waiting:
            if isinstance(each, _Report):
                self._take(each, each.step in safe)
            else:
                for step in self._stored.unnamed(each.trace_id, each.started, each.ended):
                    self._writer.name(step, each.tags.agent)

    def _safe(self, reports: list[_Report], stored: set[tuple[int, int]]) -> set[Step]:
        """Find those that are safe to replay, as were the requests behind any history the provider holds.

        `stored` has the runs and responses of the safe requests in the store.
        """
        safe, responses = set(), set[int | None]([None])
        for report in reports:
            step, found = report.step, report.found
            if isinstance(found, Skip) or found.unsafe:
                continue
            if found.continues in responses or (self._runs.by_id(step.run).id, found.continues) in stored:
                safe.add(step)
                responses.add(step.response)
        return safe

    def _take(self, report: _Report, is_safe: bool) -> None:
        step, run = report.step, self._runs.by_id(report.step.run)
        if kept := self._stored.same_span(step.trace, step.span):
            self._update(kept, report, is_safe, newer=report.is_newer)
        elif kept := self._stored.find_duplicate(step):
            self._stored.merge(step, kept)
            if may_be_one(run, other := self._runs.by_id(kept.run)):
                self._runs.merge(run, other)
            self._update(kept, report, is_safe, newer=False)
        else:
            self._writer.fill(kept := step, run, _checked(report.found, is_safe))
            self._stored.add(step)
            self._pending.add(run, step)
        self._stored.note_hash(kept)

    def _update(self, known: Step, report: _Report, is_safe: bool, *, newer: bool) -> None:
        if known.state != State.OPEN:
            return
        step, found = report.step, report.found
        if step.service != known.service or (known.output_tokens and not step.output_tokens):
            # Priced as the step that stays: its service picks the endpoint.
            priced = replace(known, output_tokens=step.output_tokens or known.output_tokens)
            [found] = self._parser.parse([(priced, report.read())])
        self._writer.update(known, step, _checked(found, is_safe), newer)


def _checked(found: ParsedCall | Skip, is_safe: bool) -> ParsedCall | Skip:
    if is_safe or isinstance(found, Skip) or found.unsafe:
        return found
    return replace(found, unsafe=Skip.SERVER_STATE)
