"""Takes in a batch, in one transaction: every step is grouped, sampled, counted and, if sampled, stored."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from .. import apis
from ..compare import kind_of
from ..ingest import Reader
from ..model import Batch, Call, Content, Fidelity, Mode, Observation, Request, Skip, Tags
from ..settings import Settings
from ..store import Transaction, fragments, messages, runs
from ..store.labels import UNKNOWN, Labels
from ..store.packing import pack, plain
from ..store.runs import Run
from ..store.steps import STEPS, State, Step
from . import repeats
from .books import Books, Entry, entry_of
from .grouping import Grouping, may_be_one
from .history import History, number_of

# Expected tokens to replay a request, from its service, its size in bytes and its reply's length in tokens.
Price = Callable[[str, Request, int, int], int]

_TRUST = {"": 0, Fidelity.REBUILT: 1, Fidelity.REDACTED: 2, Fidelity.EXACT: 3}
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
        _Delivery(self, tx, batch, rate).take()


def unsampled_reason(run: Run, settings: Settings) -> Skip:
    return Skip.BUDGET if (run.draw or 0) < settings.sample_rate else Skip.NOT_SAMPLED


class _Reading:
    """A call's content, parsed when first needed."""

    def __init__(self, call: Call) -> None:
        self._call = call

    @cached_property
    def content(self) -> Content | Skip:
        return self._call.read()

    @cached_property
    def history(self) -> History | None:
        return History(self.content) if isinstance(self.content, Content) else None


class _Delivery:
    def __init__(self, intake: Intake, tx: Transaction, batch: Batch, rate: float) -> None:
        self._intake = intake
        self._tx = tx
        self._rate = rate
        self._rebuilt: set[bytes] = set()
        self._observations = self._with_events(batch)
        self._event_traces = {fragment.trace_id for fragment in batch.fragments}
        traces = {seen.trace_id for seen in self._observations} | self._event_traces
        self._runs = Grouping(tx, self._observations, traces)
        self._stored = repeats.StoredSteps(tx, traces)
        self._messages = messages.Writer(tx)
        self._books = Books(tx, intake.labels, intake.replica)
        self._entries: dict[int, Counter[Entry]] = defaultdict(Counter)  # By run.
        self._expected: dict[tuple[str, ...], Step] = {}
        self._ended: set[bytes] = set()  # Traces whose root has arrived.

    def _with_events(self, batch: Batch) -> list[Observation]:
        """The batch's spans, and those that were waiting for its log events, with the events put in."""
        fragments.add_events(self._tx, batch.fragments)
        awaiting = {
            (o.trace_id, o.span_id): o for o in batch.observations if o.call and o.call.awaiting_events
        }
        spans = awaiting.keys() | {(fragment.trace_id, fragment.span_id) for fragment in batch.fragments}
        rebuilt = {}
        for key, pieces in fragments.of_spans(self._tx, spans).items():
            fresh = awaiting.get(key)
            span = fresh.call.awaiting_events if fresh and fresh.call else pieces.span
            if span and pieces.events:
                rebuilt[key] = self._intake.reader.reassemble(span, pieces.events)
                if fresh and fresh.call and (call := rebuilt[key].call):
                    rebuilt[key] = replace(fresh, call=replace(call, awaiting_events=span))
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
        self._count()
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
            within = [
                step
                for step in self._stored.of_trace(seen.trace_id)
                if not step.agent
                and step.state == State.OPEN
                and seen.started <= step.started <= step.ended <= seen.ended
            ]
            for step in within:
                step.agent = seen.tags.agent
            self._tx.many("UPDATE steps SET agent = ? WHERE id = ?", [(s.agent, s.id) for s in within])

    def _take_call(self, seen: Observation, call: Call) -> None:
        step, reading = _step_of(seen, call, self._tx.now), _Reading(call)
        if call.is_replay:
            self._books.seen(Counter([entry_of(step, Skip.OWN_REPLAY)]))
        elif known := self._stored.same_span(step.trace, step.span):
            if known.state == State.OPEN:
                self._runs.run_of(seen)
                self._improve(known, step, reading, newer=step.span in self._rebuilt)
        else:
            run = self._sampled_run(seen, reading)
            if run.marks and repeats.is_marked(run, step):
                return
            if run.kept:
                self._keep(run, step, reading)
                if call.awaiting_events:
                    fragments.add_span(self._tx, step.trace, step.span, call.awaiting_events)
            else:
                repeats.mark(run, step)
                self._enter(run, entry_of(step, unsampled_reason(run, self._intake.settings)))
                if step.span in self._rebuilt:
                    self._event_traces.add(step.trace)

    def _sampled_run(self, seen: Observation, reading: _Reading) -> Run:
        run = self._runs.run_of(seen)
        if run.draw is None:
            # The one time that content is read before sampling: with no id, only messages show the run.
            if run.anonymous and self._intake.settings.sample_rate and reading.history:
                run = self._runs.begin(run, reading.history)
            if run.draw is None:
                self._runs.draw(run, self._rate)
        return run

    def _keep(self, run: Run, step: Step, reading: _Reading) -> None:
        step.tip = reading.history and reading.history.tip
        if twin := self._stored.twin(step):
            if may_be_one(run, other := self._runs.by_id(twin.run)):
                self._runs.merge(run, other)
            if twin.state == State.OPEN:
                self._improve(twin, step, reading)
            return
        self._fill(step, run, reading)
        self._stored.add(STEPS.insert(self._tx, step))
        self._enter(run, entry_of(step))

    def _improve(self, known: Step, step: Step, reading: _Reading, newer: bool = False) -> None:
        """Of two reports of a call, keep the content that is closer to what was sent."""
        content, run = reading.content, self._runs.by_id(known.run)
        if isinstance(content, Skip):
            if known.skip == Skip.NO_CONTENT or newer:
                known.skip = content.value
        elif newer or (_TRUST[content.fidelity], bool(content.decision)) > (
            _TRUST[known.fidelity],
            bool(known.decision),
        ):
            replaced = known.parts
            run.cost -= known.cost
            known.output_tokens = step.output_tokens or known.output_tokens
            known.site = step.site if step.site != UNKNOWN else known.site
            self._fill(known, run, reading)
            if replaced:
                STEPS.update(self._tx, [known])
                messages.release(self._tx, [run.id])
                self._messages = messages.Writer(self._tx)  # It remembers parts that may now be gone.
        known.run, known.agent = run.id, known.agent or step.agent
        STEPS.update(self._tx, [known])

    def _fill(self, step: Step, run: Run, reading: _Reading) -> None:
        step.run, step.parts, step.decision, step.cost = run.id, None, None, 0
        content, history = reading.content, reading.history
        if isinstance(content, Skip):
            step.skip = content.value
            return
        assert history
        self._runs.touch(run)
        self._runs.advance(run, history)
        if failed := history.failed_tools():
            run.tool_error = True
            if run.repeated_call is None:
                run.repeated_call = history.repeats_a_call_to(failed)
        request, decision = content.request, content.decision
        step.api, step.fidelity, step.tip = request.api.value, content.fidelity.value, history.tip
        step.model = plain(request.model) or step.model
        if step.site == UNKNOWN:
            step.site = plain(apis.site(history.turns))
        # A request that will never be sent is not stored: it may hold a hosted tool's credentials.
        unsafe = apis.check(request, self._intake.settings.allowed_fields)
        step.skip = unsafe.value if unsafe else ""
        if not unsafe:
            step.parts, size = self._messages.store(run.id, request)
            step.decision = pack(decision.to_json()) if decision else None
            step.kind = kind_of(decision).value if decision else UNKNOWN
            step.cost = self._intake.price(step.service, request, size, step.output_tokens)
            run.cost += step.cost
            self._expected[step.service, step.agent, step.model, step.site, step.kind, step.fidelity] = step

    def _enter(self, run: Run, entry: Entry) -> None:
        run.steps += 1
        self._entries[run.id][entry] += 1
        self._runs.touch(run)

    def _count(self) -> None:
        ended = {run for trace in self._ended if (run := self._runs.of_trace(trace))}
        ready: Counter[Entry] = Counter()
        for id, entries in self._entries.items():
            run = self._runs.by_id(id)
            if run.agent or run in ended:
                for (service, agent, model, site, skip), count in entries.items():
                    ready[service, agent or run.agent, model, site, skip] += count
            else:
                self._books.hold(run, entries)
                self._runs.touch(run)
        self._books.seen(ready)
        for run in {run for seen in self._observations if (run := self._runs.of_trace(seen.trace_id))}:
            if run.uncounted and (run.agent or run in ended):
                self._books.release(run)
                self._runs.touch(run)
        for step in self._expected.values():
            run = self._runs.by_id(step.run)
            if step.cost and not run.uncounted:
                self._books.expect(replace(step, agent=step.agent or run.agent), Mode.FAITHFUL)


def _ids_first(seen: Observation) -> tuple[bool, bool, float]:
    return not seen.tags.run_id, not seen.tags.conversation_id, seen.started


def _step_of(seen: Observation, call: Call, now: float) -> Step:
    return Step(
        id=0,
        run=0,
        trace=seen.trace_id,
        span=seen.span_id,
        parent=seen.parent_id,
        source=_source_number(call.source),
        response=number_of(call.response_id) if call.response_id else None,
        started=seen.started,
        ended=seen.ended,
        arrived=now,
        service=seen.service,
        agent=seen.tags.agent,
        model=call.model,
        site=call.site or UNKNOWN,
        output_tokens=call.output_tokens,
    )
