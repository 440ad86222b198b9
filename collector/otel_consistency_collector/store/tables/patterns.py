"""Patterns, the scores that are filed under them, and feedback on both."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import NamedTuple

from ...model import Decision, Json
from ..engines.base import Transaction
from ..packing import pack, unpack
from .scores import SCORES, Score
from .table import Table

LOCK = "patterns"  # Keeps a score from being filed under rules that are just being changed.

_OF_SITE = "SELECT name FROM patterns WHERE service = ? AND agent = ? AND site = ?"

Place = tuple[str, str, str]  # Service, agent and site.


@dataclass(frozen=True, slots=True)
class StoredPattern:
    name: str  # Its id, a digest of its site and fork.
    service: str
    agent: str
    site: str
    fork: str  # A digest, which is the same at every site.
    title: str  # Replaced by the outline once the last of its candidates has gone.
    outline: str
    options: str  # One to a line. They go with the title.
    right_option: int | None = None  # Counting from 1.

    @property
    def place(self) -> Place:
        return self.service, self.agent, self.site


class Member(NamedTuple):
    """A score under a pattern."""

    pattern: str
    score: int
    step: int
    mode: str
    at: float
    model: str
    share: float  # Of its pairs, those that the pattern parts. 0 unless it was flagged.
    remaining: float  # The same after the rules.


@dataclass(slots=True, kw_only=True)
class StoredRule:
    id: int = 0
    pattern: str
    answers: str = ""  # Digests, where it is about these answers alone and not the whole pattern.
    step: int | None = None  # That it was made on.
    note: str = ""
    created: float
    undone: float | None = None
    pending: bool = True  # The stored scores have yet to follow it.


RULES = Table("same_rules", StoredRule)


def save(tx: Transaction, found: Iterable[StoredPattern]) -> None:
    tx.many(
        "INSERT INTO patterns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE "
        "SET title = excluded.title, options = excluded.options WHERE patterns.title <> excluded.title",
        [astuple(pattern) for pattern in found],
    )


def get_many(tx: Transaction, names: Collection[str]) -> dict[str, StoredPattern]:
    rows = tx.among("SELECT * FROM patterns WHERE name IN ({})", names)
    return {row[0]: StoredPattern(*row) for row in rows}


def every(tx: Transaction) -> list[StoredPattern]:
    return [StoredPattern(*row) for row in tx.all("SELECT * FROM patterns")]


def set_right_option(tx: Transaction, name: str, option: int | None) -> None:
    tx.execute("UPDATE patterns SET right_option = ? WHERE name = ?", option, name)


def unfiled(tx: Transaction, limit: int) -> list[Score]:
    """List scores that were stored before there were patterns, the latest first."""
    return SCORES.where(tx, "setup IS NULL ORDER BY id DESC LIMIT ?", limit)


def count_unfiled(tx: Transaction) -> int:
    return int(tx.value("SELECT count(*) FROM scores WHERE setup IS NULL"))


def claim(tx: Transaction, score: Score) -> bool:
    """Write a score's setup, or return False if it has been filed or deleted in the meantime."""
    return tx.execute("UPDATE scores SET setup = ? WHERE id = ? AND setup IS NULL", score.setup, score.id) > 0


def add_split(tx: Transaction, score: int, split: Json, members: Iterable[Member]) -> None:
    tx.execute("INSERT INTO splits VALUES (?, ?)", score, pack(split))
    tx.many("INSERT INTO pattern_steps VALUES (?, ?, ?, ?, ?, ?, ?, ?)", members)


def splits(tx: Transaction, scores: Collection[int]) -> dict[int, Json]:
    rows = tx.among("SELECT score, data FROM splits WHERE score IN ({})", scores)
    return {score: unpack(data) for score, data in rows}


def set_remaining(tx: Transaction, score: int, remaining: Mapping[str, float]) -> None:
    tx.many(
        "UPDATE pattern_steps SET remaining = ? WHERE pattern = ? AND score = ? AND remaining <> ?",
        [(share, name, score, share) for name, share in remaining.items()],
    )


def members_of_step(tx: Transaction, step: int) -> list[Member]:
    rows = tx.all("SELECT * FROM pattern_steps WHERE step = ? ORDER BY share DESC, pattern", step)
    return list(map(Member._make, rows))


def scores_at(tx: Transaction, place: Place) -> list[int]:
    query = f"SELECT DISTINCT score FROM pattern_steps WHERE pattern IN ({_OF_SITE}) ORDER BY score DESC"
    return [score for (score,) in tx.all(query, *place)]


def rules(tx: Transaction) -> list[StoredRule]:
    return RULES.where(tx, "TRUE ORDER BY id DESC")


def rules_at(tx: Transaction, place: Place) -> list[StoredRule]:
    """List the rules in force."""
    at_site = (
        "EXISTS (SELECT 1 FROM patterns WHERE name = pattern AND service = ? AND agent = ? AND site = ?)"
    )
    return RULES.where(tx, f"undone IS NULL AND {at_site} ORDER BY id", *place)


def rulings(tx: Transaction) -> int:
    """Return a number that changes whenever the stored scores have followed a rule, or its undoing."""
    return int(tx.value("SELECT count(*) + count(undone) FROM same_rules WHERE NOT pending"))


def pending_rules(tx: Transaction) -> list[StoredRule]:
    return RULES.where(tx, "pending ORDER BY id")


def mark_applied(tx: Transaction, rule: StoredRule) -> None:
    """Leave it pending if it was undone since it was read."""
    state = "IS NULL" if rule.undone is None else "IS NOT NULL"
    tx.execute(f"UPDATE same_rules SET pending = FALSE WHERE id = ? AND undone {state}", rule.id)


def right_answer(tx: Transaction, step: int) -> Decision | None:
    data = tx.value("SELECT data FROM right_answers WHERE step = ?", step)
    return Decision.from_json(unpack(data)) if data else None


def marked_steps(tx: Transaction) -> list[int]:
    return [step for (step,) in tx.all("SELECT step FROM right_answers ORDER BY step")]


def set_right_answer(tx: Transaction, step: int, answer: Decision | None) -> None:
    tx.execute("DELETE FROM right_answers WHERE step = ?", step)
    if answer:
        tx.execute("INSERT INTO right_answers VALUES (?, ?)", step, pack(answer.to_json()))


def forget_content(tx: Transaction, steps: Collection[int]) -> None:
    """Remove what a model wrote, after these steps' candidates have been deleted."""
    tx.among("DELETE FROM right_answers WHERE step IN ({})", steps)
    if names := {name for (name,) in tx.among("SELECT pattern FROM pattern_steps WHERE step IN ({})", steps)}:
        tx.among(
            "UPDATE patterns SET title = outline, options = '' WHERE name IN ({}) AND title <> outline "
            "AND (SELECT score FROM pattern_steps WHERE pattern = name AND EXISTS "
            "(SELECT 1 FROM candidates WHERE candidates.score = pattern_steps.score) "
            "ORDER BY score DESC LIMIT 1) IS NULL",
            names,
        )


def forget(tx: Transaction, steps: Collection[int]) -> None:
    """Remove these steps from their patterns. A pattern goes with its last step, unless it has feedback."""
    gone = tx.among("DELETE FROM pattern_steps WHERE step IN ({}) RETURNING pattern, score", steps)
    tx.among("DELETE FROM splits WHERE score IN ({})", {score for _, score in gone})
    tx.among(
        "DELETE FROM patterns WHERE name IN ({}) AND right_option IS NULL "
        "AND NOT EXISTS (SELECT 1 FROM pattern_steps WHERE pattern = name) "
        "AND NOT EXISTS (SELECT 1 FROM same_rules WHERE pattern = name)",
        {name for name, _ in gone},
    )


def delete_agents(tx: Transaction, agents: Collection[str]) -> None:
    tx.among(
        "DELETE FROM same_rules WHERE pattern IN (SELECT name FROM patterns WHERE agent IN ({}))", agents
    )
    tx.among("DELETE FROM patterns WHERE agent IN ({})", agents)
