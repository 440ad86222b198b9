"""Tells a new step from one that was sent again, or that a second instrumentation also reported."""

from collections import defaultdict
from collections.abc import Collection
from zlib import crc32

from ..store import Transaction
from ..store.runs import Run
from ..store.steps import STEPS, State, Step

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

    def twin(self, new: Step) -> Step | None:
        """Another source's report of the same call."""
        for source, steps in self._by_trace[new.trace].items():
            if source != new.source and (twin := next((s for s in steps if _twins_in_a_trace(s, new)), None)):
                return twin
        if new.tip is None:
            return None
        reach = new.ended - new.started + 60
        others = self._tx.all(
            "SELECT id FROM (SELECT id, source FROM steps WHERE tip = ? AND started BETWEEN ? AND ? "
            "ORDER BY started DESC LIMIT ?) AS latest WHERE source <> ?",
            *(new.tip, new.started - reach, new.ended, _ALIKE_STEPS, new.source),
        )
        if not others:
            return None
        alike = STEPS.among(self._tx, "id IN ({}) ORDER BY started DESC", [id for (id,) in others])
        twin = next((step for step in alike if _twins_across_traces(step, new)), None)
        return twin and self._by_span.get((twin.trace, twin.span), twin)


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

    def has(key: bytes) -> bool:
        return _mark(key) in run.marks  # Also out of alignment, which errs once in five million.

    if has(step.trace + step.span) or has(step.trace + step.parent) or has(b"parent" + step.span):
        return True
    return step.response is not None and has(_reply(step)) and not has(_reply(step, step.source))


def mark(run: Run, step: Step) -> None:
    keys = step.trace + step.span, b"parent" + step.parent
    new = b"".join([found for found in map(_mark, keys) if found not in run.marks])
    if step.response is not None:
        # As a pair, so that the source is forgotten last. A reply without it would pass for another's report.
        pair = _mark(_reply(step)) + _mark(_reply(step, step.source))
        new += b"" if pair in run.marks else pair
    run.marks = (run.marks + new)[-_MOST_MARK_BYTES:]


def _reply(step: Step, source: int = 0) -> bytes:
    return b"%d %d" % (step.response or 0, source)


def _mark(key: bytes) -> bytes:
    return crc32(key).to_bytes(4)
