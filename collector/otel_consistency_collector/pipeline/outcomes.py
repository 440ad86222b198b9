"""Gives outcomes to the runs that their ids lead to. One that comes before its run waits for it."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

from ..model import OutcomeReport, OutcomeSource
from ..store import Transaction
from ..store.tables import outcomes, runs
from ..store.tables.outcomes import Waiting
from ..store.tables.runs import Run
from .history import hash64

RETRIED_AT_A_TIME = 500
LATEST_STEPS = 100_000  # Among which a response id is looked for.

# Seconds. Most root spans are of traces with no agent in them, and those of agents end after their steps.
_PATIENCE = dict.fromkeys(OutcomeSource, 3600) | {OutcomeSource.ROOT_SPAN: 60, OutcomeSource.REPORTED: 86_400}
_SHORTEST_WAIT, _LONGEST_WAIT = 1, 600  # Between two looks.


class Fate(StrEnum):
    MATCHED = "matched"  # Though its run may have an outcome that takes precedence.
    WAITING = "waiting"
    UNMATCHED = "unmatched"
    AMBIGUOUS = "ambiguous"  # Its ids lead to several runs of one agent.
    UNREADABLE = "unreadable"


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
        elif not (found := index.runs_of(report, is_last_look)):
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
    """The runs that some reports may mean, locked. Only those with steps: other traffic has outcomes too."""

    def __init__(self, tx: Transaction, reports: Sequence[OutcomeReport], latest_steps: int) -> None:
        self._tx, self._reports, self._latest_steps = tx, reports, latest_steps
        self._ids: dict[object, set[int]] = defaultdict(set)
        self._runs = {run.id: run for run in runs.lock_found(tx, self._find) if run.steps}

    def _find(self) -> set[int]:
        tx, ids = self._tx, defaultdict[object, set[int]](set)
        unnamed = [report for report in self._reports if not report.run_id]
        traces = {report.trace_id for report in unnamed} - {b""}
        named = outcomes.with_names(tx, {report.run_id for report in self._reports} - {""})
        latest, steps = outcomes.with_latest_traces(tx, traces), outcomes.steps_in_traces(tx, traces)
        for name, id in named:
            ids["run", name].add(id)
        for trace, id in latest:
            ids[trace].add(id)
        for trace, span, id in steps:
            ids[trace].add(id)
            ids[trace, span].add(id)
        untraced = [report for report in unnamed if not ids[report.trace_id]]
        in_conversations = runs.by_conversation(tx, {r.conversation_id for r in untraced} - {""})
        responses = {hash64(report.response_id) for report in untraced if report.response_id}
        for response, id in outcomes.steps_with_responses(tx, responses, self._latest_steps):
            ids[response].add(id)
        for conversation, id in in_conversations:
            ids["conversation", conversation].add(id)
        self._ids = ids
        return set().union(*ids.values())

    def _at(self, key: object) -> list[Run]:
        return [self._runs[id] for id in self._ids.get(key, ()) if id in self._runs]

    def runs_of(self, report: OutcomeReport, is_last_look: bool) -> list[Run]:
        """By the narrowest id that leads to any."""
        if report.run_id:
            return self._at(("run", report.run_id))
        found = self._at((report.trace_id, report.span_id)) or self._at(report.trace_id)
        if report.response_id and not found:
            found = self._at(hash64(report.response_id))
        if found:
            return found
        found = self._at(("conversation", report.conversation_id))
        # Where each turn is a run with an id, the trace may be that of a turn which is yet to arrive.
        may_be_later = report.trace_id and not is_last_look and any(run.name for run in found)
        return [] if may_be_later else found
