"""The runs that an outcome's ids lead to, and outcomes that wait for their runs."""

from collections.abc import Collection, Iterable
from dataclasses import fields
from typing import NamedTuple

from ...model import OutcomeReport, OutcomeSource
from ..engines.base import CLOCK_SLACK, Row, Transaction
from .runs import Run

_FIELDS = [field.name for field in fields(OutcomeReport)]
_COLUMNS = ", ".join(_FIELDS)


class Waiting(NamedTuple):
    report: OutcomeReport
    arrived: float
    due: float  # When its run is next looked for.


def hold(tx: Transaction, waiting: Iterable[Waiting]) -> None:
    rows = [
        (report.source.value, *(getattr(report, name) for name in _FIELDS[1:]), *times)
        for report, *times in waiting
    ]
    tx.send_rows(f"INSERT INTO waiting_outcomes ({_COLUMNS}, arrived, due) VALUES {{}}", rows)


# The second are those that were held under a clock that ran ahead.
_DUE = "SELECT id FROM waiting_outcomes WHERE due <= ? OR due > ? LIMIT ?"


def any_due(tx: Transaction) -> bool:
    return tx.one(_DUE, tx.now, tx.now + CLOCK_SLACK, 1) is not None


def take_due(tx: Transaction, most: int) -> list[Waiting]:
    """Remove some that are due, and return them in the order of their arrival."""
    due = f"{_DUE} {tx.skip_locked}"
    delete = f"DELETE FROM waiting_outcomes WHERE id IN ({due}) RETURNING arrived, id, due, {_COLUMNS}"
    rows = sorted(tx.all(delete, tx.now, tx.now + CLOCK_SLACK, most))
    return [Waiting(_report(row[3:]), min(row[0], tx.now), row[2]) for row in rows]


def _report(row: Row) -> OutcomeReport:
    values = dict(zip(_FIELDS, row, strict=True))
    values.update(source=OutcomeSource(values["source"]), success=bool(values["success"]))
    return OutcomeReport(**values)


def forget(
    tx: Transaction, run_ids: Collection[str], conversations: Collection[str], traces: Collection[bytes]
) -> None:
    for column, ids in (("run_id", run_ids), ("conversation_id", conversations), ("trace_id", traces)):
        tx.among(f"DELETE FROM waiting_outcomes WHERE {column} IN ({{}})", [id for id in ids if id])


def with_names(tx: Transaction, names: Collection[str]) -> Iterable[Row]:
    return tx.send_among("SELECT name, id FROM runs WHERE name IN ({}) AND name <> ''", names)


def with_latest_traces(tx: Transaction, traces: Collection[bytes]) -> Iterable[Row]:
    """Find the trace, id and fingerprints of each run."""
    query = "SELECT trace, id, marks FROM runs WHERE trace IN ({}) AND (steps > 0 OR name <> '')"
    return tx.send_among(query, traces)


def steps_in_traces(tx: Transaction, traces: Collection[bytes]) -> Iterable[Row]:
    return tx.send_among("SELECT trace, span, parent, response, run FROM steps WHERE trace IN ({})", traces)


def steps_with_responses(tx: Transaction, hashes: Collection[int], among_latest: int) -> Iterable[Row]:
    """Find the response's hash and the run. No index serves this, since every step would pay for it."""
    latest = "id > (SELECT max(id) FROM steps) - ?"
    return tx.send_among(
        f"SELECT response, run FROM steps WHERE response IN ({{}}) AND {latest}", hashes, among_latest
    )


def save(tx: Transaction, runs: Iterable[Run]) -> None:
    update = "UPDATE runs SET outcome = ?, outcome_source = ?, outcome_at = ? WHERE id = ?"
    tx.many(update, [(run.outcome, run.outcome_source, run.outcome_at, run.id) for run in runs])
