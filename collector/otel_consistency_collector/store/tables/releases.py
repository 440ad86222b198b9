"""Changes on the agent's own side. They hold versions, tools' names and digests, and no text of a prompt."""

from dataclasses import dataclass
from enum import StrEnum

from ...model import Json
from ..engines.base import Transaction
from ..packing import pack, unpack
from .table import Table


class What(StrEnum):
    VERSION = "version"
    SYSTEM_PROMPT = "system_prompt"
    TOOLS = "tools"


@dataclass(slots=True, kw_only=True)
class Release:
    id: int = 0
    service: str
    agent: str
    what: str
    at: float  # When it first showed in traffic.
    detail: str  # Such as "1.4 to 1.5", or "added refund; changed search".


RELEASES = Table("releases", Release)


def listed(tx: Transaction, *, since: float = 0, limit: int = 100) -> list[Release]:
    """List releases, newest first."""
    return RELEASES.where(tx, "at >= ? ORDER BY at DESC, id DESC LIMIT ?", since, limit)


def of_agent(tx: Transaction, service: str, agent: str, limit: int = 100) -> list[Release]:
    return RELEASES.where(tx, "service = ? AND agent = ? ORDER BY at DESC LIMIT ?", service, agent, limit)


def latest(tx: Transaction) -> list[tuple[str, str, str, float]]:
    """Return the time of the last release, by service, agent and what."""
    return tx.all("SELECT service, agent, what, max(at) FROM releases GROUP BY service, agent, what")


def traits(tx: Transaction, service: str, agent: str, what: str) -> Json:
    """Return what `drift.traits` remembers of an agent."""
    sql = "SELECT data FROM release_traits WHERE service = ? AND agent = ? AND what = ?"
    data = tx.value(sql, service, agent, str(what))
    return unpack(data) if data else {}


def save_traits(tx: Transaction, service: str, agent: str, what: str, state: Json) -> None:
    tx.execute(
        "INSERT INTO release_traits VALUES (?, ?, ?, ?) "
        "ON CONFLICT (service, agent, what) DO UPDATE SET data = excluded.data",
        service,
        agent,
        str(what),
        pack(state),
    )


def forget_gone_agents(tx: Transaction) -> None:
    """Drop what is remembered of agents that have no run left, whose names may never come back."""
    own = "runs.service = release_traits.service AND runs.agent = release_traits.agent"
    tx.execute(f"DELETE FROM release_traits WHERE NOT EXISTS (SELECT 1 FROM runs WHERE {own})")


def cursor(tx: Transaction) -> int:
    """Return the id of the last run that was searched for releases."""
    return int(tx.value("SELECT run FROM release_cursor"))


def move_cursor(tx: Transaction, old: int, new: int) -> bool:
    """Move the cursor, or return False if another replica has moved it first."""
    return tx.execute("UPDATE release_cursor SET run = ? WHERE run = ?", new, old) == 1
