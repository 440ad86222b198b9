"""Takes in a batch, in one transaction: every step is grouped, sampled, counted and, if sampled, stored."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

from ..ingest import Reader
from ..model import Batch, Call, Content, Mode, Observation, Skip, Tags
from ..settings import Settings
from ..store import Transaction
from ..store.tables import fragments, runs
from ..store.tables.labels import UNKNOWN, Labels
from ..store.tables.runs import Run
from ..store.tables.steps import State, Step
from . import deduplication
from .extract import Extractor, Price
from .grouping import Grouping
from .history import History, number_of
from .pending_counts import PendingCounts
from .step_buffer import StepBuffer
from .step_counters import StepCounters, entry_of, unsampled_reason
from .step_writer import StepWriter

_NO_TAGS = Tags()
_source_number = lru_cache(256)(number_of)


@dataclass
class Intake:
    settings: Settings
    reader: Reader
    labels: Labels
    price: Price
    replica: str = ""

    def take(self, tx: Transaction, batch: Batch, rate: float) -> None:
        """`rate` is the chance that a run which starts in this batch is sampled."""
        tx.lock(runs.LOCK)
        BatchProcessor(self, tx, batch, rate).take()


class BatchProcessor:
    def __init__(self, intake: Intake, tx: Transaction, batch: Batch, rate: float) -> None:
        self._intake = intake
        self._tx = tx
        self._now = tx.now
        self._rate = rate
        self._rebuilt: set[bytes] = set()
        self._observations = self._with_events(batch)
        self._event_traces = {fragment.trace_id for fragment in batch.fragments}
        self._span_traces = {seen.trace_id for seen in self._observations}
        traces = self._span_traces | self._event_traces
        self._runs = Grouping(tx, self._observations, traces)
        self._stored = deduplication.StoredSteps(tx, traces)
        self._filler = StepWriter(tx, self._runs)
        extractor = Extractor(intake.settings.allowed_fields, intake.price)
        self._books = StepCounters(tx, intake.labels, intake.replica)
        self._arrivals = PendingCounts(self._runs, self._books)
        self._keeper = StepBuffer(self._runs, self._stored, extractor, self._filler, self._arrivals)
        self._ended: set[bytes] = set()  # Traces whose root has arrived.

    def _with_events(self, batch: Batch) -> list[Observation]:
        """The batch's spans, and those that were waiting for its log events, with the events put in."""
        fragments.add_events(self._tx, batch.fragments)
        awaiting = {
            (o.trace_id, o.span_id): o for o in batch.observations if o.call and o.call.awaiting_events
        }
        spans = awaiting.keys() | {(fragment.trace_id, fragment.span_id) for fragment in batch.fragments}
        if not spans:
            return list(batch.observations)
        rebuilt = {}
        for key, pieces in fragments.of_spans(self._tx, spans).items():
            fresh = awaiting.get(key)
            span = fresh.call.awaiting_events if fresh and fresh.call else pieces.span
            if span and pieces.events:
                rebuilt[key] = self._intake.reader.reassemble(span, pieces.events)
                if fresh and fresh.call and (call := rebuilt[key].call):
                    rebuilt[key] = fresh._replace(call=call._replace(awaiting_events=span))
                self._rebuilt.add(key[1])
        return [rebuilt.pop((o.trace_id, o.span_id), o) for o in batch.observations] + list(rebuilt.values())

    def take(self) -> None:
        # Ids go first, so that a step without any finds them on its trace.
        for seen in sorted(self._observations, key=_ids_first):
            if seen.call:
                self._take_call(seen, seen.call)
            else:
                self._take_context(seen)
            if not seen.parent_id:
                self._ended.add(seen.trace_id)
        self._keeper.finish()
        self._arrivals.count(self._span_traces, self._ended)
        self._open_series()
        unsampled = (
            t for t in self._event_traces if (r := self._runs.of_trace(t)) and r.steps and not r.kept
        )
        fragments.drop(self._tx, list(unsampled))
        self._runs.save()
        self._books.save()

    def _take_context(self, seen: Observation) -> None:
        """A span around or beside the steps. A trace that has nothing to do with an agent leaves nothing."""
        if (
            seen.tags == _NO_TAGS
            and not (seen.failed and seen.is_tool)
            and not self._runs.of_trace(seen.trace_id)
        ):
            return
        self._runs.run_of(seen)
        if seen.tags.agent:
            if self._keeper.holds_unnamed(seen.trace_id):
                self._keeper.flush()
            within = self._stored.unnamed(seen.trace_id, seen.started, seen.ended)
            for step in within:
                step.agent = seen.tags.agent
            self._tx.many("UPDATE steps SET agent = ? WHERE id = ?", [(s.agent, s.id) for s in within])

    def _take_call(self, seen: Observation, call: Call) -> None:
        step = _step_of(seen, call, self._now)
        if self._keeper.holds(step.trace, step.span):
            self._keeper.flush()
        if call.is_replay:
            self._books.seen(Counter([entry_of(step, Skip.OWN_REPLAY)]))
        elif known := self._stored.same_span(step.trace, step.span):
            if known.state == State.OPEN:
                self._runs.run_of(seen)
                self._keeper.improve(known, step, call.read, newer=step.span in self._rebuilt)
        else:
            self._take_new_step(self._runs.run_of(seen), step, call)

    def _take_new_step(self, run: Run, step: Step, call: Call) -> None:
        read = call.read
        if run.draw is None:
            # The one time that content is read before sampling: with no id, only messages show the run.
            if run.anonymous and self._intake.settings.sample_rate:
                first = read()
                run, read = self._continued(run, first), lambda: first
            if run.draw is None:
                self._runs.draw(run, self._rate)
        if not run.kept:
            if deduplication.mark(run, step):
                self._arrivals.enter(run, step, unsampled_reason(run, self._intake.settings))
                if step.span in self._rebuilt:
                    self._event_traces.add(step.trace)
        elif not (run.marks and deduplication.is_marked(run, step)):
            self._keeper.add(run, step, read)
            if call.awaiting_events:
                fragments.add_span(self._tx, step.trace, step.span, call.awaiting_events)

    def _continued(self, run: Run, first: Content | Skip) -> Run:
        if isinstance(first, Skip):
            return run
        history = History.of(first)
        if history.origin is not None:  # The step before it may be waiting.
            self._keeper.flush()
        return self._runs.begin(self._runs.by_id(run.id), history)

    def _open_series(self) -> None:
        for step in self._filler.examples.values():
            run = self._runs.by_id(step.run)
            if step.cost and not run.uncounted:
                self._books.expect(replace(step, agent=step.agent or run.agent), Mode.FAITHFUL)


def _ids_first(seen: Observation) -> tuple[bool, bool, float]:
    return not seen.tags.run_id, not seen.tags.conversation_id, seen.started


def _step_of(seen: Observation, call: Call, now: float) -> Step:
    trace, span, parent, service, _, started, ended, tags, _, _, _ = seen
    source, site = _source_number(call.source), call.site or UNKNOWN
    response = number_of(call.response_id) if call.response_id else None
    # In order: by name it takes twice as long, and there is one for every span.
    step = Step(
        0,
        0,
        trace,
        span,
        parent,
        source,
        response,
        started,
        ended,
        now,
        service,
        tags.agent,
        call.model,
        site,
    )
    step.output_tokens = call.output_tokens
    return step
