"""What takes up the store, in bytes as stored. The engines' own overhead is only roughly in them."""

from collections import Counter
from dataclasses import dataclass, field

from ..engines.base import Transaction

_RUNS_AT_A_TIME = 10_000
_ROW = 300  # Bytes of a run's or a step's row and its index entries, beyond the content.
_WIDELY_SHARED = 10  # Runs. Such a message, like a system prompt, would not go with any one of them.

_SHARERS = (
    "SELECT count(*) FROM (SELECT 1 FROM message_uses AS others WHERE others.message = messages.id "
    f"LIMIT {_WIDELY_SHARED}) AS some_uses"
)
_MESSAGES = (
    f"SELECT coalesce(sum(40 + coalesce(length(data) / nullif(({_SHARERS}), {_WIDELY_SHARED}), 0)), 0) "
    "FROM message_uses JOIN messages ON messages.id = message WHERE run = runs.id"
)
_STEPS = (
    f"SELECT coalesce(sum({_ROW} + coalesce(length(parts), 0) + coalesce(length(decision), 0)), 0) "
    "FROM steps WHERE run = runs.id"
)
_CANDIDATES = (
    "SELECT coalesce(sum(length(data)), 0) FROM steps JOIN scores ON scores.step = steps.id "
    "JOIN candidates ON candidates.score = scores.id WHERE run = runs.id"
)
_RUN = f"{_ROW} + length(marks) + ({_MESSAGES}) + ({_STEPS}) + ({_CANDIDATES})"


@dataclass
class Holdings:
    by_agent: Counter[tuple[str, str]] = field(default_factory=Counter)  # Without the outsized runs.
    runs_by_agent: Counter[tuple[str, str]] = field(default_factory=Counter)
    outsized_runs: Counter[int] = field(default_factory=Counter)


def holdings(tx: Transaction, *, outsized_from: float) -> Holdings:
    """Measure every run. It reads most of the store."""
    found, after = Holdings(), 0
    following = "SELECT max(id) FROM (SELECT id FROM runs WHERE id > ? ORDER BY id LIMIT ?) AS following"
    while last := tx.value(following, after, _RUNS_AT_A_TIME):
        for service, agent, outsized, size, count in tx.all(
            f"WITH sizes AS MATERIALIZED (SELECT id, service, agent, {_RUN} AS size FROM runs "
            "WHERE id > ? AND id <= ?) SELECT service, agent, CASE WHEN size >= ? THEN id END, sum(size), "
            "count(*) FROM sizes GROUP BY 1, 2, 3",
            *(after, last, outsized_from),
        ):
            if outsized:
                found.outsized_runs[outsized] = int(size)
            else:
                found.by_agent[service, agent] += int(size)
                found.runs_by_agent[service, agent] += count
        after = last
    return found


def of_rows(tx: Transaction, run: int) -> int:
    """Return what a run takes without its content."""
    steps = "SELECT count(*) FROM steps WHERE run = runs.id"
    return int(tx.value(f"SELECT length(marks) + {_ROW} * ({steps}) FROM runs WHERE id = ?", run) or 0)


def of_fragments(tx: Transaction) -> int:
    return int(tx.value("SELECT coalesce(sum(length(data) + 150), 0) FROM fragments"))
