"""Tells a new step from one that was sent again, or that a second instrumentation also reported."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from zlib import crc32

from ..model import Observation, Skip
from ..store import Transaction
from ..store.tables import steps
from ..store.tables.runs import Run, StoredTrace
from ..store.tables.steps import State, Step

_MAX_FINGERPRINT_BYTES = 768  # A run that is not sampled remembers about its last 64 steps.
_ALIKE_STEPS = 200  # How many steps with the same messages and answer are searched for a duplicate.
_ALIKE_SECONDS = 60  # How much earlier than a call, beyond its own length, its wrapper may have begun.
_CHILDREN = 4  # Of a call, within a long trace. A wrapper has one, or a few after retries.
LONG_TRACE = 64  # Steps. Of such a trace, a batch reads only those within as many of its own.


class StoredSteps:
    """The steps that a span of one batch may repeat or name: those in the store, and then the batch's own."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._forget()

    def _forget(self) -> None:
        self._by_hash: dict[int, dict[int, list[Step]]] = {}  # And by source. The latest last.
        self._elsewhere: dict[int, dict[int, Step]] = {}  # Those found by their hash, by that and their id.
        self._by_span: dict[tuple[bytes, bytes], Step] = {}
        self._by_trace: dict[bytes, dict[int, list[Step]]] = defaultdict(lambda: defaultdict(list))
        self._unnamed: dict[bytes, list[Step]] = defaultdict(list)
        self._merged: dict[tuple[bytes, bytes], Step] = {}  # By the span that was merged into it.
        self._bare: dict[bytes, list[Step]] = defaultdict(list)  # By trace.
        self._children: dict[tuple[bytes, bytes], list[Step]] = defaultdict(list)

    def load(self, spans: Collection[Observation], traces: Collection[StoredTrace]) -> set[int]:
        """Read the steps of these traces afresh, and return their runs."""
        long = {each.trace for each in traces if each.steps >= LONG_TRACE}
        whole = steps.of_traces(self._tx, [each.trace for each in traces if 0 < each.steps < LONG_TRACE])
        near = self._near([seen for seen in spans if seen.trace_id in long]) if long else ()
        found = {step.id: step for step in chain(whole, near)}
        self._forget()
        for id in sorted(found):
            self.add(found[id])
        return {step.run for step in found.values()}

    def _near(self, spans: Collection[Observation]) -> Iterator[Step]:
        calls = [seen for seen in spans if seen.call]
        own, starts = {(seen.trace_id, seen.span_id) for seen in calls}, defaultdict(list)
        for seen in calls:
            starts[seen.trace_id].append(seen.started)
        agents = [(o.trace_id, o.started, o.ended) for o in spans if o.tags.agent and not o.call]
        return chain(
            steps.of_spans(self._tx, own | {(seen.trace_id, seen.parent_id) for seen in calls}),
            steps.children(self._tx, own, _CHILDREN),
            steps.around(self._tx, [(trace, min(at), max(at)) for trace, at in starts.items()], LONG_TRACE),
            steps.unnamed(self._tx, agents),
        )

    def load_alike(self, new: Iterable[Step]) -> set[int]:
        """Read other sources' steps with the messages, answer and time of these, and return their runs."""
        hashed = [step for step in new if step.conversation_hash is not None]
        self._elsewhere = {}
        for step in steps.from_other_sources(self._tx, hashed, slack=_ALIKE_SECONDS, limit=_ALIKE_STEPS):
            known = self._by_span.get((step.trace, step.span), step)
            self._elsewhere.setdefault(step.conversation_hash or 0, {})[step.id] = known
        return {step.run for found in self._elsewhere.values() for step in found.values()}

    def add(self, step: Step) -> None:
        self._by_span[step.trace, step.span] = step
        self._by_trace[step.trace][step.source].append(step)
        self._children[step.trace, step.parent].append(step)
        if _is_bare(step):
            self._bare[step.trace].append(step)
        if not step.agent and step.state == State.OPEN:
            self._unnamed[step.trace].append(step)

    def merge(self, step: Step, kept: Step) -> None:
        """Let a step stand for another report of its call, so that a chain of wrappers is one step."""
        self._merged[step.trace, step.span] = kept
        self._children[step.trace, step.parent].append(kept)

    def same_span(self, trace: bytes, span: bytes) -> Step | None:
        return self._by_span.get((trace, span))

    def unnamed(self, trace: bytes, started: float, ended: float) -> list[Step]:
        """List the trace's open steps within that time that have no agent."""
        unnamed = self._unnamed[trace] = [step for step in self._unnamed[trace] if not step.agent]
        return [step for step in unnamed if started <= step.started <= step.ended <= ended]

    def note_hash(self, step: Step) -> None:
        """Let a step that this batch has filled in be found by its messages and answer."""
        if step.conversation_hash is not None:
            self._by_hash.setdefault(step.conversation_hash, {}).setdefault(step.source, []).append(step)

    def _alike(self, new: Step) -> Iterator[Step]:
        """Yield other sources' steps with the same messages and answer, the latest first."""
        for source, reported in self._by_hash.get(new.conversation_hash or 0, {}).items():
            if source != new.source:
                yield from islice(reversed(reported), _ALIKE_STEPS)
        if stored := self._elsewhere.get(new.conversation_hash or 0):
            yield from sorted(stored.values(), key=lambda step: -step.started)

    def find_duplicate(self, new: Step) -> Step | None:
        """Find another source's report of the same call: in its trace, or among those that are alike.

        A wrapper of the call, or a call that it wraps, may be of the same source.
        """
        parent = self._by_span.get((new.trace, new.parent)) or self._merged.get((new.trace, new.parent))
        for nested in (parent, *self._children.get((new.trace, new.span), ())):
            if nested and _may_be_one_call(nested, new):
                return nested
        # The wrappers between them may have come in other batches, and left no trace of their ids.
        if _is_bare(new):
            inside = (
                step for some in self._by_trace[new.trace].values() for step in some if _wraps(new, step)
            )
        else:
            inside = (step for step in self._bare[new.trace] if _wraps(step, new))
        if found := next(inside, None):
            return found
        for source, reported in self._by_trace[new.trace].items():
            if source != new.source and (
                found := next((s for s in reported if _same_in_trace(s, new)), None)
            ):
                return found
        for step in self._alike(new):
            if step.source != new.source and _same_across_traces(step, new):
                return step
        return self._wrapped(new)

    def _wrapped(self, new: Step) -> Step | None:
        """Find a report within this one, or around it, whose link to it was merged in an earlier batch."""
        if not new.output_tokens:
            return None
        for source, reported in self._by_trace[new.trace].items():
            for step in reported if source != new.source else ():
                outer, inner = sorted((step, new), key=lambda each: each.started)
                is_within = outer.started < inner.started and inner.ended < outer.ended
                is_alike = (step.model, step.output_tokens) == (new.model, new.output_tokens)
                if is_within and is_alike and outer.parent != inner.parent and _may_be_one_call(step, new):
                    return step
        return None


def _may_be_one_call(one: Step, other: Step) -> bool:
    """Of two calls with different content, one within the other, neither is a mere wrapper."""
    hashes = {one.conversation_hash, other.conversation_hash} - {None}
    return len(hashes) < 2 and len({one.response, other.response} - {None}) < 2


def _is_bare(step: Step) -> bool:
    """Whether its span says no more of a call than a framework's wrapper does."""
    return step.skip == Skip.NO_CONTENT and step.response is None


def _wraps(outer: Step, inner: Step) -> bool:
    is_within = outer.started < inner.started and inner.ended < outer.ended
    return (
        is_within and _is_bare(outer) and inner.conversation_hash is not None and outer.model == inner.model
    )


def _same_in_trace(one: Step, other: Step) -> bool:
    if one.span == other.parent or other.span == one.parent:
        return True
    if one.conversation_hash is not None and one.conversation_hash == other.conversation_hash:
        return True
    # Simple servers give every reply the same id.
    overlap = one.started <= other.ended and other.started <= one.ended
    return overlap and one.response is not None and one.response == other.response


def _same_across_traces(one: Step, other: Step) -> bool:
    # Two trials of a task may also share history and answer, so one must lie within the other.
    outer, inner = sorted((one, other), key=lambda step: step.started)
    ids = {one.response, other.response}
    same_reply = len(ids - {None}) < 2 and (one.service == other.service or None not in ids)
    return same_reply and outer.started < inner.started and inner.ended < outer.ended


def has_fingerprint(run: Run, step: Step) -> bool:
    """Return whether a run that stores no steps has seen this one, from a few bytes for each."""
    return _with_step(run.fingerprints, step) is None


def add_fingerprint(run: Run, step: Step) -> bool:
    """Remember a step in a run that stores no steps, and return whether it is new."""
    fingerprints = _with_step(run.fingerprints, step)
    run.fingerprints = fingerprints or _with_wrapper(run.fingerprints, step)
    return fingerprints is not None


def fingerprint_of_span(trace: bytes, span: bytes) -> bytes:
    """What a run's fingerprints hold if a step had this span. The next two are alike."""
    return _crc(trace + span)


def fingerprint_of_parent(parent: bytes) -> bytes:
    return _crc(b"parent" + parent)


def fingerprint_of_response(response: int) -> bytes:
    return _crc(b"%d" % response)


def _with_step(fingerprints: bytes, step: Step) -> bytes | None:
    """Add a step, or return None if it is there. The search ignores alignment, and errs once in millions."""
    find = fingerprints.find  # Several times as quick as `in`, which first tries bytes as a number.
    span, parent = fingerprint_of_span(step.trace, step.span), fingerprint_of_parent(step.parent)
    wrapper, wrapped = fingerprint_of_span(step.trace, step.parent), fingerprint_of_parent(step.span)
    if max(find(span), find(wrapper), find(wrapped)) >= 0:
        return None
    new = span if find(parent) >= 0 else span + parent
    if step.response is not None:
        reply, source = fingerprint_of_response(step.response), _crc(b"%d %d" % (step.response, step.source))
        if find(reply) < 0:
            # As a pair, so that the source is forgotten last. A reply without it would pass for another's.
            new += reply + source
        elif find(source) < 0:
            return None
    return (fingerprints + new)[-_MAX_FINGERPRINT_BYTES:]


def _with_wrapper(fingerprints: bytes, step: Step) -> bytes:
    """Add the place of a second report of a call, since a third may wrap it or lie within it."""
    marks = fingerprint_of_span(step.trace, step.span), fingerprint_of_parent(step.parent)
    return (fingerprints + b"".join(mark for mark in marks if mark not in fingerprints))[
        -_MAX_FINGERPRINT_BYTES:
    ]


def _crc(key: bytes) -> bytes:
    return crc32(key).to_bytes(4)
