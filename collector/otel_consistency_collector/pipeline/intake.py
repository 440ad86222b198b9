"""Takes in a batch, in one transaction: every step is grouped, sampled, counted and, if sampled, stored."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from ..ingest import Reader
from ..model import Batch, Call, Content, Mode, Observation, Skip, Tags
from ..settings import Settings
from ..store import Transaction
from ..store.step_counters import StepCounters, key_of
from ..store.tables import fragments, runs, steps
from ..store.tables.labels import UNKNOWN, Labels
from ..store.tables.runs import Run
from ..store.tables.steps import State, Step
from . import deduplication, sampling
from .grouping import Grouping
from .history import History, hash64
from .parsing import CallParser, CostEstimator
from .pending_counts import PendingCounts
from .step_buffer import StepBuffer
from .step_writer import StepWriter

# For a service, the chance that a run which starts now has its content kept.
KeptRate = Callable[[str], float]

_NO_TAGS = Tags()
_hash_source = lru_cache(256)(hash64)


@dataclass
class Intake:
    """Stores batches. It holds what they all need, and gives each to a `BatchProcessor`."""

    settings: Settings
    reader: Reader
    labels: Labels
    estimate_cost: CostEstimator
    replica: str = ""

    def process(self, tx: Transaction, batch: Batch, rate: KeptRate) -> None:
        """Store a batch."""
        tx.lock(runs.LOCK)
        BatchProcessor(self, tx, batch, rate).process()


class BatchProcessor:
    """Groups, samples, counts and stores one batch, within its transaction."""

    def __init__(self, intake: Intake, tx: Transaction, batch: Batch, rate: KeptRate) -> None:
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
        self._writer = StepWriter(tx, self._runs)
        parser = CallParser(
            intake.settings.allowed_fields, intake.estimate_cost, partial(steps.has_request, tx)
        )
        self._counters = StepCounters(tx, intake.labels, intake.replica)
        self._pending = PendingCounts(self._runs, self._counters)
        self._buffer = StepBuffer(
            runs=self._runs, stored=self._stored, parser=parser, writer=self._writer, pending=self._pending
        )
        self._ended: set[bytes] = set()  # Traces whose root has arrived.

    def _with_events(self, batch: Batch) -> list[Observation]:
        """Return the batch's spans, and those that waited for its log events, with the events put in."""
        fragments.add_events(self._tx, batch.fragments)
        awaiting = {
            (o.trace_id, o.span_id): o for o in batch.observations if o.call and o.call.awaiting_events
        }
        spans = awaiting.keys() | {(fragment.trace_id, fragment.span_id) for fragment in batch.fragments}
        if not spans:
            return list(batch.observations)
        rebuilt = {}
        for key, stored in fragments.of_spans(self._tx, spans).items():
            fresh = awaiting.get(key)
            span = fresh.call.awaiting_events if fresh and fresh.call else stored.span
            if span and stored.events:
                rebuilt[key] = self._intake.reader.reassemble(span, stored.events)
                if fresh and fresh.call and (call := rebuilt[key].call):
                    rebuilt[key] = fresh._replace(call=call._replace(awaiting_events=span))
                self._rebuilt.add(key[1])
        return [rebuilt.pop((o.trace_id, o.span_id), o) for o in batch.observations] + list(rebuilt.values())

    def process(self) -> None:
        # Ids go first, so that a step without any finds them on its trace.
        for seen in sorted(self._observations, key=_ids_first):
            if seen.call:
                self._process_call(seen, seen.call)
            else:
                self._process_context(seen)
            if not seen.parent_id:
                self._ended.add(seen.trace_id)
        self._buffer.finish()
        self._pending.count(self._span_traces, self._ended)
        self._create_series()
        unsampled = (
            t for t in self._event_traces if (r := self._runs.of_trace(t)) and r.steps and not r.kept
        )
        fragments.drop(self._tx, list(unsampled))
        self._runs.save()
        self._counters.save()

    def _process_context(self, seen: Observation) -> None:
        """Apply a span that is no step to its run. A trace with no agent in it leaves nothing."""
        if (
            seen.tags == _NO_TAGS
            and not (seen.failed and seen.is_tool)
            and not self._runs.of_trace(seen.trace_id)
        ):
            return
        self._runs.run_of(seen)
        if seen.tags.agent:
            if self._buffer.holds_unnamed(seen.trace_id):
                self._buffer.flush()
            within = self._stored.unnamed(seen.trace_id, seen.started, seen.ended)
            for step in within:
                step.agent = seen.tags.agent
            steps.save_states(self._tx, within)

    def _process_call(self, seen: Observation, call: Call) -> None:
        step = _step_of(seen, call, self._now)
        if self._buffer.holds(step.trace, step.span):
            self._buffer.flush()
        if call.is_replay:
            self._counters.seen(Counter([key_of(step, Skip.OWN_REPLAY)]))
        elif known := self._stored.same_span(step.trace, step.span):
            if known.state == State.OPEN:
                self._runs.run_of(seen)
                self._buffer.update(known, step, call.read, newer=step.span in self._rebuilt)
        else:
            self._process_new_step(self._runs.run_of(seen), step, call)

    def _process_new_step(self, run: Run, step: Step, call: Call) -> None:
        read = call.read
        if run.draw is None:
            # The one time that content is read before sampling: with no id, only messages show the run.
            if run.anonymous and self._intake.settings.sample_rate:
                first = read()
                run, read = self._continued(run, first), lambda: first
            if run.draw is None:
                sampling.sample(run, self._rate(run.service))
        if not run.kept:
            if deduplication.add_fingerprint(run, step):
                self._pending.add(run, step, sampling.unsampled_reason(run, self._intake.settings))
                if step.span in self._rebuilt:
                    self._event_traces.add(step.trace)
        elif not (run.fingerprints and deduplication.has_fingerprint(run, step)):
            self._buffer.add(run, step, read)
            if call.awaiting_events:
                fragments.add_span(self._tx, step.trace, step.span, call.awaiting_events)

    def _continued(self, run: Run, first: Content | Skip) -> Run:
        if isinstance(first, Skip):
            return run
        history = History.of(first)
        if history.prefix_hash is not None:  # The step before it may be waiting.
            self._buffer.flush()
        return self._runs.begin(self._runs.by_id(run.id), history)

    def _create_series(self) -> None:
        for step in self._writer.examples.values():
            run = self._runs.by_id(step.run)
            if step.cost and not run.uncounted:
                self._counters.create_series(replace(step, agent=step.agent or run.agent), Mode.FAITHFUL)


def _ids_first(seen: Observation) -> tuple[bool, bool, float]:
    return not seen.tags.run_id, not seen.tags.conversation_id, seen.started


def _step_of(seen: Observation, call: Call, now: float) -> Step:
    return Step(
        trace=seen.trace_id,
        span=seen.span_id,
        parent=seen.parent_id,
        source=_hash_source(call.source),
        response=hash64(call.response_id) if call.response_id else None,
        started=seen.started,
        ended=seen.ended,
        arrived=now,
        service=seen.service,
        version=seen.version,
        agent=seen.tags.agent,
        model=call.model,
        site=call.site or UNKNOWN,
        output_tokens=call.output_tokens,
    )
