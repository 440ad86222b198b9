"""Tells a new step from one that was sent again, or that a second instrumentation also reported."""

from collections import defaultdict
from collections.abc import Collection
from zlib import crc32

from ..store import Transaction
from ..store.runs import Run
from ..store.steps import STEPS, Step

_MARK_BYTES = 4
_MOST_MARK_BYTES = 768  # A run that is not sampled remembers its last 64 steps or more.


class StoredSteps:
    """The steps that the traces of one batch already have."""

    def __init__(self, tx: Transaction, traces: Collection[bytes]) -> None:
        self._tx = tx
        self._by_span: dict[tuple[bytes, bytes], Step] = {}
        self._by_trace: dict[bytes, dict[int, list[Step]]] = defaultdict(lambda: defaultdict(list))
        for step in STEPS.among(tx, "trace IN ({})", traces):
            self.add(step)

    def add(self, step: Step) -> None:
        self._by_span[step.trace, step.span] = step
        self._by_trace[step.trace][step.source].append(step)

    def same_span(self, trace: bytes, span: bytes) -> Step | None:
        return self._by_span.get((trace, span))

    def of_trace(self, trace: bytes) -> list[Step]:
        return [step for steps in self._by_trace.get(trace, {}).values() for step in steps]

    def twin(self, new: Step) -> Step | None:
        """Another source's report of the same call."""
        for source, steps in self._by_trace[new.trace].items():
            if source != new.source and (twin := next((s for s in steps if _twins_in_a_trace(s, new)), None)):
                return twin
        if new.tip is None:
            return None
        reach = new.ended - new.started + 60
        alike = STEPS.where(
            self._tx,
            "tip = ? AND started BETWEEN ? AND ? AND source <> ? LIMIT 20",
            *(new.tip, new.started - reach, new.ended, new.source),
        )
        twin = next((step for step in alike if _twins_across_traces(step, new)), None)
        return twin and self._by_span.get((twin.trace, twin.span), twin)


def _twins_in_a_trace(one: Step, other: Step) -> bool:
    if one.span == other.parent or other.span == one.parent:
        return True
    overlap = one.started <= other.ended and other.started <= one.ended
    if one.response is not None and other.response is not None:
        # Simple servers give every reply the same id. A gateway's clock may be off.
        return one.response == other.response and (overlap or (one.tip is not None and one.tip == other.tip))
    return overlap and one.tip is not None and one.tip == other.tip


def _twins_across_traces(one: Step, other: Step) -> bool:
    """They have the same history and answer, as two trials of a task may. So one must lie within the other."""
    outer, inner = sorted((one, other), key=lambda step: step.started)
    ids = {one.response, other.response}
    same_reply = len(ids - {None}) < 2 and (one.service == other.service or None not in ids)
    return same_reply and outer.started < inner.started and inner.ended < outer.ended


def is_marked(run: Run, step: Step) -> bool:
    """The same question for a run that keeps no steps, answered from a few bytes for each."""
    span, *reply = _marks(step)
    if _has(run, span):
        return True
    return bool(reply) and _has(run, reply[0]) and not _has(run, reply[1])


def mark(run: Run, step: Step) -> None:
    run.marks = (run.marks + b"".join(_marks(step)))[-_MOST_MARK_BYTES:]


def _marks(step: Step) -> list[bytes]:
    """For its span; for its reply; and for its reply as this source reported it."""
    keys = [step.trace + step.span]
    if step.response is not None:
        keys += [b"%d" % step.response, b"%d %d" % (step.response, step.source)]
    return [crc32(key).to_bytes(_MARK_BYTES) for key in keys]


def _has(run: Run, mark: bytes) -> bool:
    return mark in run.marks  # Out of alignment too, which is wrong once in five million.
