"""Leader election: leases on work that only one replica may do at a time."""

from ..engines.base import Transaction


def acquire(tx: Transaction, name: str, holder: str, seconds: float) -> bool:
    """Take the lease if it is free, or renew it. Its holder must ask again within `seconds`."""
    changed = tx.execute(
        "INSERT INTO duties (name, holder, until) VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE "
        "SET holder = excluded.holder, until = excluded.until "
        "WHERE duties.holder = excluded.holder OR duties.until <= ?",
        name,
        holder,
        tx.now + seconds,
        tx.now,
    )
    return changed == 1


def release_all(tx: Transaction, holder: str) -> None:
    tx.execute("DELETE FROM duties WHERE holder = ?", holder)
