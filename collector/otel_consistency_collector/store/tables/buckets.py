"""The rows of the token buckets, which let the budget hold across restarts and replicas."""

from ..engines.base import Transaction

LOCK = "budget"


def load(tx: Transaction, name: str) -> tuple[float, float] | None:
    """Return a bucket's last level and the time of it, or None if it was never drawn on."""
    row = tx.one("SELECT level, at FROM buckets WHERE name = ?", name)
    return (row[0], row[1]) if row else None


def save(tx: Transaction, name: str, level: float) -> None:
    # The time never moves back, or a clock that was corrected would fill the same hours twice.
    tx.execute(
        "INSERT INTO buckets (name, level, at) VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE SET "
        "level = excluded.level, "
        "at = CASE WHEN excluded.at > buckets.at THEN excluded.at ELSE buckets.at END",
        name,
        level,
        tx.now,
    )


def save_rate(tx: Transaction, tokens_per_hour: float) -> None:
    tx.lock(LOCK)
    tx.execute("DELETE FROM budget_rate")
    tx.execute("INSERT INTO budget_rate VALUES (?)", tokens_per_hour)


def saved_rate(tx: Transaction) -> float | None:
    """Return the rate of the last `serve` to start. Another would drain or overfill the shared bucket."""
    rate: float | None = tx.value("SELECT tokens_per_hour FROM budget_rate")
    return rate
