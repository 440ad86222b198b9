"""Tells a new step from one that was sent again, or that a second instrumentation also reported."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from zlib import crc32

from ..store import Transaction
from ..store.tables.runs import Run
from ..store.tables.steps import STEPS, State, Step

_MOST_MARK_BYTES = 768  # A run that is not sampled remembers about its last 64 steps.
_ALIKE_STEPS = 200  # Of the steps with the same messages and answer, how many are searched for a twin.


class StoredSteps:
    """The steps that the traces of one batch already have."""

    def __init__(self, tx: Transaction, traces: Collection[bytes]) -> None:
        self._tx = tx
        self._by_span: dict[tuple[bytes, bytes], Step] = {}
        self._by_trace: dict[bytes, dict[int, list[Step]]] = defaultdict(lambda: defaultdict(list))
        self._unnamed: dict[bytes, list[Step]] = defaultdict(list)
        for step in STEPS.among(tx, "trace IN ({})", traces):
            self.add(step)

    def add(self, step: Step) -> None:
        self._by_span[step.trace, step.span] = step
        self._by_trace[step.trace][step.source].append(step)
        if not step.agent and step.state == State.OPEN:
            self._unnamed[step.trace].append(step)

    def same_span(self, trace: bytes, span: bytes) -> Step | None:
        return self._by_span.get((trace, span))

    def unnamed(self, trace: bytes, started: float, ended: float) -> list[Step]:
        """The trace's open steps within that time that have no agent."""
        unnamed = self._unnamed[trace] = [step for step in self._unnamed[trace] if not step.agent]
        return [step for step in unnamed if started <= step.started <= step.ended <= ended]

    def alike(self, new: Step) -> list[Step]:
        """Other sources' stored steps with the same messages and answer, at about the same time."""
        if new.tip is None:
            return []
        reach = new.ended - new.started + 60
        others = self._tx.all(
            "SELECT id FROM (SELECT id, source FROM steps WHERE tip = ? AND started BETWEEN ? AND ? "
            "ORDER BY started DESC LIMIT ?) AS latest WHERE source <> ?",
            *(new.tip, new.started - reach, new.ended, _ALIKE_STEPS, new.source),
        )
        if not others:
            return []
        found = STEPS.among(self._tx, "id IN ({}) ORDER BY started DESC", [id for (id,) in others])
        return [self._by_span.setdefault((step.trace, step.span), step) for step in found]

    def twin(self, new: Step, alike: Iterable[Step]) -> Step | None:
        """Another source's report of the same call: in its trace, or among those that are alike."""
        for source, steps in self._by_trace[new.trace].items():
            if source != new.source and (twin := next((s for s in steps if _twins_in_a_trace(s, new)), None)):
                return twin
        for step in alike:
            if step.source != new.source and _twins_across_traces(step, new):
                return step
        return None


def _twins_in_a_trace(one: Step, other: Step) -> bool:
    if one.span == other.parent or other.span == one.parent:
        return True
    if one.tip is not None and one.tip == other.tip:
        return True
    # Simple servers give every reply the same id.
    overlap = one.started <= other.ended and other.started <= one.ended
    return overlap and one.response is not None and one.response == other.response


def _twins_across_traces(one: Step, other: Step) -> bool:
    """Two trials of a task may also share history and answer, so one must lie within the other."""
    outer, inner = sorted((one, other), key=lambda step: step.started)
    ids = {one.response, other.response}
    same_reply = len(ids - {None}) < 2 and (one.service == other.service or None not in ids)
    return same_reply and outer.started < inner.started and inner.ended < outer.ended


def is_marked(run: Run, step: Step) -> bool:
    """The same question for a run that keeps no steps, answered from a few bytes for each."""
    return _marks_with(run.marks, step) is None


def mark(run: Run, step: Step) -> bool:
    """Returns whether the step is new."""
    marks = _marks_with(run.marks, step)
    run.marks = marks or run.marks
    return marks is not None


def _marks_with(marks: bytes, step: Step) -> bytes | None:
    """None where they show the step already. The search ignores alignment, and errs once in millions."""
    find = marks.find  # Several times as quick as `in`, which first tries bytes as a number.
    span, parent = _mark(step.trace + step.span), _mark(b"parent" + step.parent)
    if max(find(span), find(_mark(step.trace + step.parent)), find(_mark(b"parent" + step.span))) >= 0:
        return None
    new = span if find(parent) >= 0 else span + parent
    if step.response is not None:
        reply, source = _mark(b"%d" % step.response), _mark(b"%d %d" % (step.response, step.source))
        if find(reply) < 0:
            # As a pair, so that the source is forgotten last. A reply without it would pass for another's.
            new += reply + source
        elif find(source) < 0:
            return None
    return (marks + new)[-_MOST_MARK_BYTES:]


def _mark(key: bytes) -> bytes:
    return crc32(key).to_bytes(4)
