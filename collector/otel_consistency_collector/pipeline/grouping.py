"""Finds each observation's run: by run id, else conversation id, else trace, joined by their messages."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice

from ..model import Observation, Tags
from ..store import Transaction
from ..store.tables import runs
from ..store.tables.runs import RUNS, Run, StoredTrace
from ..store.tables.steps import Step
from .deduplication import LONG_TRACE, StoredSteps
from .history import History

_TEXT_FIELDS = (
    "name",
    "conversation",
    "service",
    "version",
    "agent",
    "task",
    "tier",
    "scenario",
    "arm",
    "relation",
)
_ALIKE_RUNS = 50  # Of the runs that a step could continue, how many are considered.
_SKEW_SECONDS = 60  # Allowed between the clocks of two senders.


class Grouping:
    """The runs that one batch touches, locked. Changes reach the store on `save`.

    Only the methods named `load…` read the store, each for the whole batch.
    """

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._loaded: dict[int, Run] = {}
        self._new_ids: Iterator[int] = iter(())
        self._unstored: set[Run] = set()  # Those of which the store has nothing.
        self._merged_into: dict[int, int] = {}
        self._changed: set[Run] = set()
        self._advanced: set[Run] = set()
        self._last: dict[bytes, tuple[Observation, Run]] = {}  # By trace.
        self._by_name: dict[str, Run] = {}
        self._by_conversation: dict[tuple[str, str], Run] = {}
        self._by_trace: dict[bytes, Run] = {}
        self._by_hash: dict[int | None, dict[Run, None]] = defaultdict(dict)  # The latest last.

    def load(self, find: Callable[[], Iterable[int]]) -> list[Run]:
        found = runs.lock_found(self._tx, find, held=self._loaded)
        for run in sorted(found, key=_recency):
            self._loaded[run.id] = run
            self._by_hash[run.conversation_hash][run] = None
        return found

    def load_by_ids(
        self, spans: Collection[Observation], traces: Collection[bytes], stored: StoredSteps
    ) -> None:
        """Load the runs of these spans and traces, and with them the traces' steps."""
        tx, known = self._tx, list[StoredTrace]()
        names = {o.tags.run_id for o in spans} - {""}
        conversations = {o.tags.conversation_id for o in spans if not o.tags.run_id} - {""}
        runs.lock_ids(tx, names, conversations)
        self._new_ids = iter(tx.new_ids("runs", len(spans)))

        def find() -> Iterable[int]:
            if known and tx.is_alone:
                return stored.load(spans, known)
            named = chain(runs.with_names(tx, names), runs.unnamed_in_conversations(tx, conversations))
            traced = runs.of_traces(tx, traces, most_steps=LONG_TRACE)
            of_steps = stored.load(spans, known)  # None the first time, when their runs are not yet locked.
            known[:] = traced
            return chain(named, of_steps, (each.run for each in known))

        for run in sorted(self.load(find), key=lambda run: run.id):
            if run.name:
                self._by_name[run.name] = run
            elif run.conversation in conversations:
                self._by_conversation[run.service, run.conversation] = run
        self._by_trace = {each.trace: self._loaded[each.run] for each in known}

    def load_predecessors(self, firsts: Collection[tuple[str, History]]) -> None:
        """Load the runs that `begin` may find for these first steps, each given with its service."""
        own = {hash for _, first in firsts for hash in (first.prefix_hash, first.conversation_hash) if hash}
        runs.lock_histories(self._tx, own)
        wanted = Counter(
            (service, hash)
            for service, first in firsts
            if first.prefix_hash is not None
            for hash in (first.prefix_hash, *first.earlier_hashes())
        )
        ends = [(*end, _ALIKE_RUNS + count) for end, count in wanted.items()]  # Each may take one.
        self.load(lambda: runs.ending_with(self._tx, ends))

    def load_by_messages(self, new: Collection[Step], stored: StoredSteps) -> None:
        """Load the runs that go on from this batch's, and the steps that may be twins of its `new` ones."""
        ends = [(step.conversation_hash, self.by_id(step.run)) for step in new]
        ends += [(run.conversation_hash, run) for run in self._in_order(self._advanced) if run.anonymous]
        runs.lock_histories(self._tx, {hash for hash, _ in ends if hash})
        hashes = {hash for hash, run in ends if hash and run.anonymous}
        since = min((run.started for _, run in ends), default=0) - _SKEW_SECONDS
        self.load(lambda: chain(runs.continuing(self._tx, hashes, since=since), stored.load_alike(new)))

    def by_id(self, id: int) -> Run:
        while id in self._merged_into:
            id = self._merged_into[id]
        return self._loaded[id]

    def of_trace(self, trace: bytes) -> Run | None:
        return self._current(self._by_trace.get(trace))

    def _current(self, run: Run | None) -> Run | None:
        return self.by_id(run.id) if run and run.id in self._merged_into else run

    def run_of(self, seen: Observation) -> Run:
        """Return the span's run, which is created, opened and tagged as needed."""
        last = self._last.get(seen.trace_id)
        if last is None or not _says_nothing_new(seen, *last):
            last = self._last[seen.trace_id] = seen, self._place(seen)
        run = last[1]
        self.touch(run)
        return run

    def _place(self, seen: Observation) -> Run:
        tags, traced = seen.tags, self.of_trace(seen.trace_id)
        if traced and not _may_hold(traced, tags):
            traced = None  # One trace can hold several runs.
        named = self._current(self._by_name.get(tags.run_id)) if tags.run_id else None
        if tags.conversation_id and not tags.run_id and not (traced and traced.name):
            named = self._current(self._by_conversation.get((seen.service, tags.conversation_id)))
            named = None if named and named.name else named
        run = self.merge(named, traced) if named and traced else named or traced or self._create(seen)
        self._by_trace[seen.trace_id] = run
        _apply_tags(run, seen)
        runs.add_conversation(self._tx, run, tags.conversation_id)
        if run.name:
            self._by_name[run.name] = run
        elif tags.conversation_id:
            self._by_conversation[seen.service, tags.conversation_id] = run
        return run

    def _create(self, seen: Observation) -> Run:
        run = Run(id=next(self._new_ids), trace=seen.trace_id, started=seen.started)
        self._loaded[run.id] = run
        self._unstored.add(run)
        return run

    def touch(self, run: Run) -> None:
        if run not in self._changed:
            run.touched = self._tx.now
            run.opened = run.opened or run.touched
            self._changed.add(run)

    def begin(self, run: Run, history: History) -> Run:
        """Place the first step of a trace that has no ids, which may continue an earlier trace."""
        run.prefix_hash = history.prefix_hash
        if earlier := self._predecessor(run, history):
            # A run that is not kept is not read, so its hash may be that of any earlier reply.
            follows = earlier.conversation_hash == history.prefix_hash
            if earlier.anonymous and (follows or not earlier.kept):
                run = self._append(earlier, run)
                if not follows:
                    return run
            else:
                # An id that is still to come, or a step that is, may yet make them one run.
                run.draw, run.rate, run.rate_is_final = earlier.draw, earlier.rate, earlier.rate_is_final
                run.kept_rate = earlier.kept_rate
        self.advance(run, history)
        return run

    def _predecessor(self, run: Run, history: History) -> Run | None:
        if history.prefix_hash is None:
            return None
        for hashes in ([history.prefix_hash], history.earlier_hashes()):
            alike = sorted(self._ending_with(hashes, run.service), key=_recency, reverse=True)
            found = [other for other in alike[:_ALIKE_RUNS] if _may_continue(other, run)]
            if found:
                return max(found, key=lambda other: (other.depth, other.anonymous, other.task == run.task))
        return None

    def _ending_with(self, hashes: Iterable[int], service: str) -> Iterator[Run]:
        for alike in filter(None, map(self._by_hash.get, hashes)):
            yield from islice((run for run in reversed(alike) if run.service == service), _ALIKE_RUNS)

    def advance(self, run: Run, history: History) -> None:
        if history.conversation_hash is not None and history.depth >= run.depth:
            self._set_end(run, history.conversation_hash, history.depth)
            self._advanced.add(run)

    def _set_end(self, run: Run, hash: int | None, depth: int) -> None:
        self._by_hash[run.conversation_hash].pop(run, None)
        self._by_hash[hash][run] = None
        run.conversation_hash, run.depth = hash, depth

    def _append(self, earlier: Run, later: Run) -> Run:
        """Join two runs end to start, which is the only way that they can't hold the same step."""
        prefix_hash = earlier.prefix_hash
        run = self.merge(earlier, later)
        run.prefix_hash = prefix_hash
        return run

    def merge(self, one: Run, other: Run) -> Run:
        if one is other:
            return one
        # The older draw stands, or a run that came in pieces would have had several chances.
        run, merged = sorted((one, other), key=lambda r: (r.draw is None, r.id))
        _merge_fields(run, merged)
        self._by_hash[merged.conversation_hash].pop(merged, None)
        if merged.depth > run.depth:
            self._set_end(run, merged.conversation_hash, merged.depth)
        if merged.conversation or merged not in self._unstored:
            runs.merge(self._tx, merged, run)
            self._unstored.discard(run)
        self._merged_into[merged.id] = run.id
        self._last.clear()
        self._changed.discard(merged)
        self.touch(run)
        return run

    def join_later_parts(self) -> None:
        """Join the parts of runs that arrived before the earlier ones."""
        while advanced := [r for r in self._in_order(self._advanced) if r.anonymous]:
            self._advanced.clear()
            ends: dict[int | None, list[Run]] = defaultdict(list)
            for run in advanced:
                ends[run.conversation_hash].append(run)
            for part in self._in_order([r for r in self._loaded.values() if r.prefix_hash in ends]):
                later = self.by_id(part.id)
                alike = ends.get(later.prefix_hash, ()) if later.anonymous else ()
                if earlier := next((run for run in alike if _came_before(run, later)), None):
                    for run in (earlier, later):
                        if run in ends.get(run.conversation_hash, ()):
                            ends[run.conversation_hash].remove(run)
                    self._advanced.add(self._append(earlier, later))

    def _in_order(self, found: Collection[Run]) -> list[Run]:
        """Sort runs oldest first, so that trials which are alike are always joined the same way."""
        return [self.by_id(id) for id in sorted({self.by_id(run.id).id for run in found})]

    def save(self) -> None:
        RUNS.save(self._tx, self._changed)


def _recency(run: Run) -> tuple[float, int]:
    return run.touched, run.id


def _says_nothing_new(seen: Observation, last: Observation, run: Run) -> bool:
    """Return whether a call adds nothing to what its trace's last call said of the run. Most don't."""
    return (
        seen.tags is last.tags
        and seen.service == last.service
        and seen.call is not None
        and last.call is not None
        and not seen.failed
        and seen.tags.outcome is None
        and run.draw is not None
        and run.trace == seen.trace_id
        and run.started <= seen.started
    )


def may_be_one(run: Run, other: Run) -> bool:
    return _may_hold(run, Tags(other.name, other.conversation))


def _may_hold(run: Run, tags: Tags) -> bool:
    if run.name:
        return tags.run_id in ("", run.name)
    return not run.conversation or tags.conversation_id in ("", run.conversation)


def _may_continue(earlier: Run, later: Run) -> bool:
    return (
        earlier is not later
        and earlier.service == later.service
        and len({earlier.task, later.task} - {""}) < 2
        and len({earlier.reported_outcome, later.reported_outcome} - {None}) < 2
    )


def _came_before(earlier: Run, later: Run) -> bool:
    return (
        earlier.conversation_hash == later.prefix_hash
        # A run whose start was lost must not take that of the next to begin alike, and so on for ever.
        and earlier.started <= later.started + _SKEW_SECONDS
        and _may_continue(earlier, later)
    )


def _apply_tags(run: Run, seen: Observation) -> None:
    tags = seen.tags
    if not run.service or (seen.call and run.draw is None):  # A grader or a front end may have spoken first.
        run.service, run.version = seen.service, seen.version
    if seen.call or not run.trace:
        run.trace = seen.trace_id
    # The outermost agent names the run; those that it calls name their own steps.
    if tags.agent and (not run.agent or not (seen.parent_id or seen.call)):
        run.agent = tags.agent
    run.name = run.name or tags.run_id
    run.conversation = run.conversation or tags.conversation_id
    run.task = run.task or tags.task_id
    run.tier = run.tier or tags.tier
    run.scenario = run.scenario or tags.scenario
    run.arm = run.arm or tags.arm
    run.relation = run.relation or tags.relation
    if tags.outcome is not None:
        run.offer_outcome(tags.outcome)
    run.started = min(run.started or seen.started, seen.started)
    run.failed |= seen.failed
    run.tool_error |= seen.failed and seen.is_tool


def _merge_fields(run: Run, merged: Run) -> None:
    for field in _TEXT_FIELDS:
        setattr(run, field, getattr(run, field) or getattr(merged, field))
    if merged.outcome is not None:
        run.offer_outcome(merged.outcome, merged.outcome_source, merged.outcome_at)
    if run.repeated_call is None:
        run.repeated_call = merged.repeated_call
    run.trace = merged.trace or run.trace
    run.started = min(run.started or merged.started, merged.started or run.started)
    run.failed |= merged.failed
    run.tool_error |= merged.tool_error
    run.has_replaced_steps |= merged.has_replaced_steps
    run.steps += merged.steps
    run.cost += merged.cost
    run.allowed += merged.allowed
    run.queued += merged.queued
    run.fingerprints += merged.fingerprints
    run.uncounted += merged.uncounted
