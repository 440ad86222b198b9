"""Takes in a batch, in one transaction: every step is grouped, sampled, counted and, if sampled, stored.

It reads the store at a fixed few points, each time for the whole batch, and writes at the end. Locks are
taken in this order: traces, ids, runs, histories, labels, messages, counters.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat

from ..ingest import Reader
from ..model import Batch, Call, Observation, Skip, Tags
from ..settings import Settings
from ..store import Conflict, Store, Transaction
from ..store.step_counters import StepCounters
from ..store.tables import fragments, runs
from ..store.tables.labels import UNKNOWN, Labels
from ..store.tables.runs import Run
from ..store.tables.steps import State, Step
from . import deduplication, outcomes, sampling
from .grouping import Grouping
from .history import History, hash64
from .parsing import CallParser, CostEstimator, KnownHistories
from .pending_counts import PendingCounts
from .step_buffer import Read, StepBuffer
from .step_writer import StepWriter

# For a service, the chance that a run which starts now has its content kept.
KeptRate = Callable[[str], float]

_NO_TAGS = Tags()
_FIRST_STEPS_HELD = 100  # Parsed, so as not to read them twice.
_hash_source = lru_cache(256)(hash64)


@dataclass
class Intake:
    """Stores batches. It holds what they all need, and gives each to a `BatchProcessor`."""

    settings: Settings
    reader: Reader
    labels: Labels
    estimate_cost: CostEstimator
    replica: str = ""
    histories: KnownHistories = field(default_factory=KnownHistories)

    def store(self, store: Store, batch: Batch, rate: KeptRate) -> None:
        """Store a batch in a transaction of its own."""
        try:
            with store.write() as tx:
                self.process(tx, batch, rate)
        except Conflict:
            # Runs that are found by their messages can't all be locked in order. Alone, it meets no batch.
            store.transact(lambda tx: self.process(tx, batch, rate, alone=True))

    def process(self, tx: Transaction, batch: Batch, rate: KeptRate, *, alone: bool = False) -> None:
        if alone:
            tx.lock(runs.LOCK)
        else:
            runs.work_beside_others(tx)
        tx.keep_to_indexes()
        BatchProcessor(self, tx, batch, rate).process()


class BatchProcessor:
    """Groups, samples, counts and stores one batch, within its transaction."""

    def __init__(self, intake: Intake, tx: Transaction, batch: Batch, rate: KeptRate) -> None:
        self._intake = intake
        self._tx = tx
        self._rate = rate
        self._event_traces = {fragment.trace_id for fragment in batch.fragments}
        traces = self._event_traces | {seen.trace_id for seen in batch.observations}
        runs.lock_traces(tx, traces)
        self._rebuilt: set[bytes] = set()
        # Ids go first, so that a step without any finds them on its trace.
        self._observations = sorted(self._with_events(batch), key=_ids_first)
        self._runs, self._stored = Grouping(tx), deduplication.StoredSteps(tx)
        self._runs.load_by_ids(self._observations, traces, self._stored)
        self._now = tx.now
        outcomes.hold(tx, batch.outcomes)
        self._writer = StepWriter(tx, self._runs)
        self._counters = StepCounters(tx, intake.labels, intake.replica)
        self._pending = PendingCounts(self._runs, self._counters)
        self._buffer = StepBuffer(
            tx,
            runs=self._runs,
            stored=self._stored,
            parser=CallParser(intake.settings.allowed_fields, intake.estimate_cost, intake.histories),
            writer=self._writer,
            pending=self._pending,
        )
        self._firsts: dict[bytes, tuple[History | None, Read]] = {}  # By trace.
        self._awaiting_events: dict[tuple[bytes, bytes], bytes] = {}

    def _with_events(self, batch: Batch) -> list[Observation]:
        """Return the batch's spans, and those that waited for its log events, with the events put in."""
        awaiting = {
            (o.trace_id, o.span_id): o for o in batch.observations if o.call and o.call.awaiting_events
        }
        if not awaiting and not batch.fragments:
            return list(batch.observations)
        rebuilt = {}
        for key, stored in fragments.add_events(self._tx, batch.fragments, awaiting).items():
            fresh = awaiting.get(key)
            span = fresh.call.awaiting_events if fresh and fresh.call else stored.span
            if span and stored.events:
                rebuilt[key] = self._intake.reader.reassemble(span, stored.events)
                if fresh and fresh.call and (call := rebuilt[key].call):
                    rebuilt[key] = fresh._replace(call=call._replace(awaiting_events=span))
                self._rebuilt.add(key[1])
        return [rebuilt.pop((o.trace_id, o.span_id), o) for o in batch.observations] + list(rebuilt.values())

    def process(self) -> None:
        self._read_first_steps()
        for seen in self._observations:
            if seen.call:
                self._process_call(seen, seen.call)
            else:
                self._process_context(seen)
        self._buffer.finish()
        self._pending.count(self._observations, self._writer.examples())
        fragments.add_spans(self._tx, self._awaiting_events)
        unsampled = (
            t for t in self._event_traces if (r := self._runs.of_trace(t)) and r.steps and not r.kept
        )
        fragments.drop(self._tx, list(unsampled))
        self._runs.join_later_parts()
        self._writer.write()
        self._runs.save()
        self._counters.save()

    def _read_first_steps(self) -> None:
        """Read content before sampling, this once: in a new trace with no id, only messages show the run."""
        if not self._intake.settings.sample_rate:
            return
        passed = {o.trace_id for o in self._observations if o.tags.run_id or o.tags.conversation_id}
        histories = []
        for seen in self._observations:
            trace, call = seen.trace_id, seen.call
            if trace in passed or not call or call.is_replay:
                continue
            passed.add(trace)
            if (run := self._runs.of_trace(trace)) and not (run.anonymous and run.draw is None):
                continue
            content = call.read()
            history = None if isinstance(content, Skip) else History.of(content)
            is_held = len(self._firsts) < _FIRST_STEPS_HELD
            self._firsts[trace] = history, repeat(content).__next__ if is_held else call.read
            if history:
                histories.append((seen.service, history))
        self._runs.load_predecessors(histories)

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
            self._buffer.add_agent(seen)

    def _process_call(self, seen: Observation, call: Call) -> None:
        step = _step_of(seen, call, self._now)
        if call.is_replay:
            self._pending.add_replay(step)
        elif known := self._stored.same_span(step.trace, step.span):
            if known.state == State.OPEN:
                self._runs.run_of(seen)
                run = self._runs.by_id(known.run)
                self._buffer.add(run, step, call.read, is_newer=step.span in self._rebuilt)
        else:
            self._process_new_step(self._runs.run_of(seen), step, call)

    def _process_new_step(self, run: Run, step: Step, call: Call) -> None:
        read = call.read
        if run.draw is None:
            history, read = self._firsts.pop(step.trace, (None, read))
            if history:
                if history.prefix_hash is not None:  # The step before it may be waiting.
                    self._buffer.parse()
                run = self._runs.begin(run, history)
            if run.draw is None:
                sampling.sample(run, self._rate(run.service))
        if not run.kept:
            if deduplication.add_fingerprint(run, step):
                self._pending.add(run, step, sampling.unsampled_reason(run, self._intake.settings))
                if step.span in self._rebuilt:
                    self._event_traces.add(step.trace)
        elif not (run.fingerprints and deduplication.has_fingerprint(run, step)):
            self._buffer.add(run, step, read, is_newer=step.span in self._rebuilt)
            if call.awaiting_events:
                self._awaiting_events.setdefault((step.trace, step.span), call.awaiting_events)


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
