"""Gives outcomes to the runs that their ids lead to. One that comes before its run waits for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum

from ..model import OutcomeReport, OutcomeSource
from ..store import Transaction
from ..store.tables import outcomes, runs
from ..store.tables.outcomes import Waiting
from ..store.tables.runs import Run
from .deduplication import fingerprint_of_parent, fingerprint_of_response, fingerprint_of_span
from .history import hash64

RETRIED_AT_A_TIME = 500
LATEST_STEPS = 100_000  # Among which a response id is looked for.

# Seconds. Most root spans are of traces with no agent in them, and those of agents end after their steps.
_PATIENCE = dict.fromkeys(OutcomeSource, 3600) | {OutcomeSource.ROOT_SPAN: 60, OutcomeSource.REPORTED: 86_400}
_SHORTEST_WAIT, _LONGEST_WAIT = 1, 600  # Between two looks.
_SPANS_LAG = 15  # How far spans may trail an outcome. An SDK holds them for 5 s, and logs for 1 s.


class Fate(StrEnum):
    MATCHED = "matched"  # Though its run may have an outcome that takes precedence.
    WAITING = "waiting"
    UNMATCHED = "unmatched"
    AMBIGUOUS = "ambiguous"  # Its ids lead to several runs of one agent.
    UNREADABLE = "unreadable"


# For an evaluation or an attribute, which fills the gap.
WHY_LEFT_OUT = {
    Fate.UNREADABLE: "neither a success nor a failure. Check --outcome-{}-pass; a score needs it.",
    Fate.UNMATCHED: "no run with a model call has the trace, run, conversation or response id.",
    Fate.AMBIGUOUS: "the trace or conversation holds several runs of one agent. Add the run's id.",
}


def record(tx: Transaction, reports: Sequence[OutcomeReport]) -> list[Fate]:
    return _settle(tx, [Waiting(report, tx.now, tx.now) for report in reports])


def hold(tx: Transaction, reports: Sequence[OutcomeReport]) -> None:
    """Leave those of a batch to the next `retry`, which costs the batch no round trip."""
    outcomes.hold(tx, [Waiting(report, tx.now, tx.now) for report in reports if report.success is not None])


def record_last(tx: Transaction, reports: Sequence[OutcomeReport]) -> list[Fate]:
    """For a store that has all the spans that it will ever have."""
    return _settle(tx, [Waiting(report, -float("inf"), tx.now) for report in reports], latest_steps=2**62)


def retry(tx: Transaction) -> list[tuple[OutcomeReport, Fate]]:
    """Look again for the runs of some that wait."""
    runs.work_beside_others(tx)
    due = outcomes.take_due(tx, RETRIED_AT_A_TIME)
    return list(zip((each.report for each in due), _settle(tx, due), strict=True))


def _settle(tx: Transaction, due: Sequence[Waiting], latest_steps: int = LATEST_STEPS) -> list[Fate]:
    runs.work_beside_others(tx)
    index = _RunIndex(tx, [each.report for each in due if each.report.success is not None], latest_steps)
    fates, changed, held = [], set(), []
    for report, arrived, _ in due:
        waited = tx.now - arrived
        is_last_look = waited >= _PATIENCE[report.source]
        if report.success is None:
            fate = Fate.UNREADABLE
        elif not (found := index.runs_of(report, waited)):
            fate = Fate.UNMATCHED if is_last_look else Fate.WAITING
        elif len({(run.service, run.agent) for run in found}) < len(found):
            fate = Fate.AMBIGUOUS  # Perhaps attempts that ended differently.
        else:
            fate = Fate.MATCHED
            changed |= {run for run in found if run.offer_outcome(report.success, report.source, report.at)}
        if fate is Fate.WAITING:
            held.append(Waiting(report, arrived, tx.now + min(max(_SHORTEST_WAIT, waited), _LONGEST_WAIT)))
        fates.append(fate)
    outcomes.save(tx, changed)
    outcomes.hold(tx, held)
    return fates


class _RunIndex:
    """The runs that some reports may mean, locked."""

    def __init__(self, tx: Transaction, reports: Sequence[OutcomeReport], latest_steps: int) -> None:
        self._tx, self._reports, self._latest_steps = tx, reports, latest_steps
        self._ids: dict[object, set[int]] = defaultdict(set)
        self._runs = {run.id: run for run in runs.lock_found(tx, self._find)}

    def _find(self) -> set[int]:
        tx, ids = self._tx, defaultdict[object, set[int]](set)
        unnamed = [report for report in self._reports if not report.run_id]
        traces = {report.trace_id for report in unnamed} - {b""}
        named = outcomes.with_names(tx, {report.run_id for report in self._reports} - {""})
        latest, steps = outcomes.with_latest_traces(tx, traces), outcomes.steps_in_traces(tx, traces)
        for name, id in named:
            ids["run", name].add(id)
        sought = defaultdict[bytes, dict[object, bytes]](dict)
        for report in unnamed:
            sought[report.trace_id].update(_fingerprints(report))
        for trace, id, fingerprints in latest:  # All that an unsampled run keeps of its steps.
            for key in (trace, *(key for key, mark in sought[trace].items() if mark in fingerprints)):
                ids[key].add(id)
        for trace, span, parent, response, id in steps:
            for key in (trace, (trace, span), (trace, "under", parent), (trace, response)):
                ids[key].add(id)
        unplaced = [report for report in unnamed if not ids[report.trace_id, report.span_id]]
        in_conversations = runs.by_conversation(tx, {r.conversation_id for r in unplaced} - {""})
        answered = ((r.trace_id, hash64(r.response_id)) for r in unplaced if r.response_id)
        responses = {response for trace, response in answered if not ids[trace, response]}
        for response, id in outcomes.steps_with_responses(tx, responses, self._latest_steps):
            ids[response].add(id)
        for conversation, id in in_conversations:
            ids["conversation", conversation].add(id)
        self._ids = ids
        return set().union(*ids.values())

    def runs_of(self, report: OutcomeReport, waited: float) -> list[Run]:
        """By the narrowest id that leads to any. None while spans that are on their way could change that."""

        def at(key: object) -> list[Run]:
            found = (self._runs[id] for id in self._ids.get(key, ()) if id in self._runs)
            return [run for run in found if _can_end(run, report.source)]

        if report.run_id:
            return at(("run", report.run_id))
        trace, response = report.trace_id, report.response_id and hash64(report.response_id)
        if found := at((trace, report.span_id)) or (
            at((trace, response)) or at(response) if response else []
        ):
            return found
        spans = filter(None, (report.span_id, report.parent_id))
        traced = next(filter(None, (at((trace, "under", span)) for span in spans)), None) or at(trace)
        conversing = at(("conversation", report.conversation_id))
        found = [run for run in traced if run in conversing]
        if conversing and not found:  # Any run of the trace is then a grader's own.
            # Where each turn is a run with an id, the trace may be that of a turn which is yet to arrive.
            may_be_later = trace and waited < _PATIENCE[report.source] and any(r.name for r in conversing)
            return [] if may_be_later else conversing
        # A trace may hold more runs with ids, and a grader's trace is not that of the run which it names.
        is_open = response or (report.conversation_id and not found) or any(run.name for run in traced)
        return [] if is_open and report.span_id and waited < _SPANS_LAG else found or traced


def _fingerprints(report: OutcomeReport) -> Iterator[tuple[object, bytes]]:
    """Each key by which its run may be found in its trace, with what stands for it in an unsampled run."""
    trace = report.trace_id
    if report.span_id:
        yield (trace, report.span_id), fingerprint_of_span(trace, report.span_id)
    for span in filter(None, (report.span_id, report.parent_id)):
        yield (trace, "under", span), fingerprint_of_parent(span)
    if report.response_id:
        yield (trace, response := hash64(report.response_id)), fingerprint_of_response(response)


def _can_end(run: Run, source: OutcomeSource) -> bool:
    """Other traffic has outcomes too. But an agent's run that crashed before any model call must count."""
    is_an_agents = run.name and (run.agent or run.task or source is OutcomeSource.RUN_SPAN)
    return bool(run.steps or (is_an_agents and source is not OutcomeSource.ROOT_SPAN))
