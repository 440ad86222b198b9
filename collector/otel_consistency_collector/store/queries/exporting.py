"""Runs and steps, a page at a time, in the order of their ids."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..engines.base import Store, Transaction
from ..tables.runs import RUNS, Run
from ..tables.scores import SCORES, Score
from ..tables.steps import STEPS, Step
from ..tables.table import Table

T = TypeVar("T")
R = TypeVar("R", Run, Step)


class RunScores(NamedTuple):
    """Of its faithful replays."""

    scored: int = 0
    flagged: int = 0
    lowest_stability: float | None = None


def all_runs(store: Store, read: Callable[[Transaction, Sequence[Run]], list[T]], page: int) -> Iterator[T]:
    return _paged(store, "runs", RUNS, read, page)


def all_steps(store: Store, read: Callable[[Transaction, Sequence[Step]], list[T]], page: int) -> Iterator[T]:
    return _paged(store, "steps", STEPS, read, page)


def _paged(
    store: Store, name: str, table: Table[R], read: Callable[[Transaction, Sequence[R]], list[T]], page: int
) -> Iterator[T]:
    """No transaction is open between pages, so a slow reader holds up neither checkpoints nor vacuum."""
    with store.read() as tx:
        after, last = 0, tx.value(f"SELECT max(id) FROM {name}") or 0
    while after < last:
        with store.read() as tx:
            rows = table.where(tx, "id > ? AND id <= ? ORDER BY id LIMIT ?", after, last, page)
            found = read(tx, rows)
        after = rows[-1].id if rows else last
        yield from found


def scores_by_run(tx: Transaction, runs: Collection[int]) -> dict[int, RunScores]:
    query = (
        "SELECT run, count(*), count(*) FILTER (WHERE flagged), min(stability) "
        "FROM steps JOIN scores ON scores.step = steps.id "
        "WHERE run IN ({}) AND mode = 'faithful' GROUP BY run"
    )
    return {run: RunScores(*figures) for run, *figures in tx.among(query, runs)}


def scores_by_step(tx: Transaction, steps: Collection[int]) -> dict[int, list[Score]]:
    found = defaultdict(list)
    for score in SCORES.among(tx, "step IN ({}) ORDER BY mode", steps):
        found[score.step].append(score)
    return found
