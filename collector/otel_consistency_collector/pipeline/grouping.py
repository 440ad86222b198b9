"""Finds each observation's run: by run id, else conversation id, else trace, joined by their messages."""

from collections.abc import Collection
from hashlib import blake2b

from ..model import Observation, Tags
from ..store import Transaction
from ..store.tables import messages
from ..store.tables.runs import RUNS, Run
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
    """The runs that one batch touches. Changes reach the store on `save`."""

    def __init__(
        self, tx: Transaction, observations: Collection[Observation], traces: Collection[bytes]
    ) -> None:
        self._tx = tx
        self._loaded: dict[int, Run] = {}
        self._merged_into: dict[int, int] = {}
        self._changed: set[Run] = set()
        self._advanced: set[Run] = set()
        self._last: dict[bytes, tuple[Observation, Run]] = {}  # By trace.
        names = {o.tags.run_id for o in observations} - {""}
        conversations = {o.tags.conversation_id for o in observations if not o.tags.run_id} - {""}
        self._by_name = {run.name: run for run in self._find("name IN ({}) AND name <> ''", names)}
        self._by_conversation = {
            (run.service, run.conversation): run
            for run in self._find("conversation IN ({}) AND conversation <> '' AND name = ''", conversations)
        }
        self._by_trace = {run.trace: run for run in self._find("trace IN ({}) ORDER BY id", traces)}
        earlier = set(traces) - self._by_trace.keys()
        for trace, id in tx.among("SELECT DISTINCT trace, run FROM steps WHERE trace IN ({})", earlier):
            self._by_trace[trace] = self.by_id(id)

    def _find(self, condition: str, values: Collection[object], *parameters: object) -> list[Run]:
        return [
            self._loaded.setdefault(r.id, r) for r in RUNS.among(self._tx, condition, values, *parameters)
        ]

    def by_id(self, id: int) -> Run:
        while id in self._merged_into:
            id = self._merged_into[id]
        return self._loaded.get(id) or self._find("id IN ({})", [id])[0]

    def of_trace(self, trace: bytes) -> Run | None:
        return self._current(self._by_trace.get(trace))

    def _current(self, run: Run | None) -> Run | None:
        return self.by_id(run.id) if run and run.id in self._merged_into else run

    def run_of(self, seen: Observation) -> Run:
        """Its run, which is created, opened and tagged as needed."""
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
        _describe(run, seen)
        if run.name:
            self._by_name[run.name] = run
        elif tags.conversation_id:
            self._by_conversation[seen.service, tags.conversation_id] = run
        return run

    def _create(self, seen: Observation) -> Run:
        run = RUNS.insert(self._tx, Run(trace=seen.trace_id, started=seen.started))
        self._loaded[run.id] = run
        return run

    def touch(self, run: Run) -> None:
        if run not in self._changed:
            run.touched = self._tx.now
            run.opened = run.opened or run.touched
            self._changed.add(run)

    def draw(self, run: Run, rate: float) -> None:
        """Decide whether a run is sampled. Only its key goes into that, never its length or content."""
        key = (run.name or run.conversation).encode() or run.trace
        run.draw = int.from_bytes(blake2b(key, digest_size=6, person=b"replay").digest()) / 2**48
        run.rate = rate

    def begin(self, run: Run, history: History) -> Run:
        """Place the first step of a trace that has no ids, which may continue an earlier trace."""
        run.origin = history.origin
        if earlier := self._predecessor(run, history):
            # A run that is not kept is not read, so its tip may be any of the earlier replies.
            if earlier.anonymous and (earlier.tip == history.origin or not earlier.kept):
                follows = earlier.tip == history.origin
                run = self._append(earlier, run)
                if not follows:
                    return run
            else:
                # An id that is still to come, or a step that is, may yet make them one run.
                run.draw, run.rate, run.settled = earlier.draw, earlier.rate, earlier.settled
        self.advance(run, history)
        return run

    def _predecessor(self, run: Run, history: History) -> Run | None:
        if history.origin is None:
            return None
        self._write()
        recent = "tip IN ({}) AND tip IS NOT NULL AND service = ? ORDER BY touched DESC, id DESC LIMIT ?"
        for tips in ([history.origin], history.earlier_tips()):
            found = [
                other
                for other in self._find(recent, tips, run.service, _ALIKE_RUNS)
                if _may_continue(other, run)
            ]
            if found:
                return max(found, key=lambda other: (other.depth, other.anonymous, other.task == run.task))
        return None

    def advance(self, run: Run, history: History) -> None:
        if history.tip is not None and history.depth >= run.depth:
            run.tip, run.depth = history.tip, history.depth
            self._advanced.add(run)

    def _append(self, earlier: Run, later: Run) -> Run:
        """A run is only ever joined end to start, so the two can't hold the same step."""
        origin = earlier.origin
        run = self.merge(earlier, later)
        run.origin = origin
        return run

    def merge(self, one: Run, other: Run) -> Run:
        if one is other:
            return one
        # The older draw stands, or a run that came in pieces would have had several chances.
        run, gone = sorted((one, other), key=lambda r: (r.draw is None, r.id))
        _absorb(run, gone)
        self._tx.execute("DELETE FROM runs WHERE id = ?", gone.id)
        if gone.steps:
            self._tx.execute("UPDATE steps SET run = ? WHERE run = ?", run.id, gone.id)
            messages.move(self._tx, gone.id, run.id)
        self._merged_into[gone.id] = run.id
        self._last.clear()
        self._changed.discard(gone)
        self.touch(run)
        return run

    def save(self) -> None:
        """Also joins the later parts of a run that arrived before the earlier ones."""
        while ends := [r for r in self._in_order(self._advanced) if r.anonymous]:
            self._advanced.clear()
            self._write()
            waiting = "origin IN ({}) AND origin IS NOT NULL AND name = '' AND conversation = '' ORDER BY id"
            for later in self._find(waiting, {run.tip for run in ends}):
                later = self.by_id(later.id)
                earlier = next((r for r in ends if r.tip == later.origin and _came_before(r, later)), None)
                if earlier:
                    joined = self._append(earlier, later)
                    ends = [run for run in ends if run not in (earlier, later)]
                    self._advanced.add(joined)
        self._write()

    def _in_order(self, runs: Collection[Run]) -> list[Run]:
        """Oldest first, so that trials which are alike are always joined the same way."""
        return [self.by_id(id) for id in sorted({self.by_id(run.id).id for run in runs})]

    def _write(self) -> None:
        RUNS.update(self._tx, self._changed)
        self._changed.clear()


def _says_nothing_new(seen: Observation, last: Observation, run: Run) -> bool:
    """As most calls don't, after the last of their trace."""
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
        and len({earlier.outcome, later.outcome} - {None}) < 2
    )


def _came_before(earlier: Run, later: Run) -> bool:
    """A run whose start was lost must not take that of the next to begin alike, and so on for ever."""
    return earlier.started <= later.started + _SKEW_SECONDS and _may_continue(earlier, later)


def _describe(run: Run, seen: Observation) -> None:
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
        run.outcome = tags.outcome
    run.started = min(run.started or seen.started, seen.started)
    run.failed |= seen.failed
    run.tool_error |= seen.failed and seen.is_tool


def _absorb(run: Run, gone: Run) -> None:
    for field in _TEXT_FIELDS:
        setattr(run, field, getattr(run, field) or getattr(gone, field))
    if gone.outcome is not None:
        run.outcome = gone.outcome
    if run.repeated_call is None:
        run.repeated_call = gone.repeated_call
    if gone.depth > run.depth:
        run.tip, run.depth = gone.tip, gone.depth
    run.trace = gone.trace or run.trace
    run.started = min(run.started or gone.started, gone.started or run.started)
    run.failed |= gone.failed
    run.tool_error |= gone.tool_error
    run.steps += gone.steps
    run.cost += gone.cost
    run.marks += gone.marks
    run.uncounted += gone.uncounted
