"""The rows that let the budget hold across restarts and replicas: token buckets, and money spent."""

import json
from typing import NamedTuple

from ...model import Json
from ..engines.base import Transaction

LOCK = "budget"

_SLOT_SECONDS = 600
# A day, the slot that is under way, and one for a request that a killed process left in flight.
_SLOTS_COUNTED = 86_400 // _SLOT_SECONDS + 2


class BucketRow(NamedTuple):
    level: float
    at: float
    last_refill: float = 0  # What the latest long pause added.


class Spend(NamedTuple):
    money: float = 0
    tokens: float = 0

    def plus(self, other: "Spend") -> "Spend":
        return Spend(self.money + other.money, self.tokens + other.tokens)


def load(tx: Transaction, name: str) -> BucketRow | None:
    """Return a bucket as it was last saved, or None if it was never drawn on."""
    row = tx.one("SELECT level, at, last_refill FROM buckets WHERE name = ?", name)
    return BucketRow(*row) if row else None


def save(tx: Transaction, name: str, row: BucketRow) -> None:
    tx.execute(
        "INSERT INTO buckets (name, level, at, last_refill) VALUES (?, ?, ?, ?) ON CONFLICT (name) DO UPDATE "
        "SET level = excluded.level, at = excluded.at, last_refill = excluded.last_refill",
        name,
        *row,
    )


def spent_in_a_day(tx: Transaction, *, by_watch: bool) -> Spend:
    """Return what was spent or reserved in the last 24 hours."""
    query = (
        "SELECT coalesce(sum(money), 0), coalesce(sum(tokens), 0) FROM spend WHERE by_watch = ? AND slot > ?"
    )
    return Spend(*tx.all(query, by_watch, _slot(tx.now) - _SLOTS_COUNTED)[0])


def returns(tx: Transaction, *, by_watch: bool) -> list[tuple[float, float]]:
    """List the money spent in the last 24 hours, each sum with the hours until it no longer counts."""
    oldest = _slot(tx.now) - _SLOTS_COUNTED
    rows = tx.all(
        "SELECT slot, money FROM spend WHERE by_watch = ? AND slot > ? ORDER BY slot", by_watch, oldest
    )
    return [((slot - oldest) * _SLOT_SECONDS / 3600, money) for slot, money in rows]


def add_spend(tx: Transaction, spend: Spend, *, by_watch: bool, at: float) -> None:
    """Record spending, or with negative amounts give back what was reserved at that time."""
    now = _slot(tx.now)
    # What a clock that ran ahead recorded counts from now, or it would count until the clock got there again.
    ahead = tx.all("DELETE FROM spend WHERE slot > ? RETURNING by_watch, money, tokens", now)
    tx.many(
        "INSERT INTO spend VALUES (?, ?, ?, ?) ON CONFLICT (slot, by_watch) DO UPDATE SET "
        "money = spend.money + excluded.money, tokens = spend.tokens + excluded.tokens",
        [(min(_slot(at), now), by_watch, *spend), *((now, *row) for row in ahead)],
    )
    # By their number and not their age, so that such a clock erases nothing.
    tx.execute(
        "DELETE FROM spend WHERE slot < (SELECT slot FROM spend ORDER BY slot DESC LIMIT 1 OFFSET ?)",
        4 * _SLOTS_COUNTED,
    )


def start_of_slot(at: float) -> float:
    """Return the time that stands for all those which the ledger keeps in one row."""
    return _slot(at) * _SLOT_SECONDS


def _slot(at: float) -> int:
    return int(at // _SLOT_SECONDS)


def save_settings(tx: Transaction, tokens_per_hour: float, settings: Json) -> None:
    tx.lock(LOCK)
    tx.execute("DELETE FROM budget_rate")
    tx.execute("INSERT INTO budget_rate VALUES (?, ?)", tokens_per_hour, json.dumps(settings))


def saved_settings(tx: Transaction) -> Json:
    """Return the budget settings of the last `serve` to start. Format 1 kept only its rate."""
    row = tx.one("SELECT tokens_per_hour, settings FROM budget_rate")
    if row is None:
        return {}
    return dict(json.loads(row[1])) if row[1] else {"tokens_per_hour": row[0]}
