"""One row for each run, sampled or not."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..engines.base import Transaction
from .table import Table

LOCK = "runs"  # Held by whoever changes runs, open steps or messages.


@dataclass(slots=True, eq=False)
class Run:
    id: int = 0
    trace: bytes = b""  # Its latest. The others are found through its steps.
    name: str = ""  # The user's run id.
    conversation: str = ""
    service: str = ""  # Empty while an outcome is all that has arrived.
    version: str = ""
    agent: str = ""
    task: str = ""
    tier: str = ""
    scenario: str = ""
    arm: str = ""
    relation: str = ""
    outcome: bool | None = None
    steps: int = 0
    failed: bool = False  # One of its spans ended in an error.
    tool_error: bool = False
    repeated_call: bool | None = None  # Whether it answered its first tool error with the same call.
    started: float = 0  # By the sender's clock; other times are by the store's.
    touched: float = 0  # When a span last arrived.
    opened: float | None = None  # None once it has gone quiet.
    draw: float | None = None  # Uniform in [0, 1), from its first step on.
    rate: float = 0  # The chance that it had of being replayed.
    settled: bool = False  # Whether `rate` is final.
    cost: int = 0  # Expected tokens to replay its open steps.
    origin: int | None = None  # Digest of the history that its first step continues.
    tip: int | None = None  # Digest of its longest history, answer included.
    depth: int = 0  # Turns in that history.
    marks: bytes = b""  # Fingerprints of steps that have no row.
    uncounted: str = ""  # Steps whose counting waits for the agent's name.

    @property
    def kept(self) -> bool:
        return self.draw is not None and self.draw < self.rate

    @property
    def anonymous(self) -> bool:
        return not (self.name or self.conversation)


RUNS = Table("runs", Run)


def owners(tx: Transaction) -> Iterator[tuple[str, str]]:
    """Each service and agent that has runs. It hops along the index, since runs are many."""
    first = "SELECT service, agent FROM runs WHERE {} ORDER BY service, agent LIMIT 1"
    owner = tx.one(first.format("TRUE"))
    while owner:
        yield owner
        service, agent = owner
        same_service = tx.one(first.format("service = ? AND agent > ?"), service, agent)
        owner = same_service or tx.one(first.format("service > ?"), service)


def record_outcome(tx: Transaction, name: str, success: bool) -> bool:
    """Returns whether the run's spans have arrived. If not, the outcome waits for them."""
    tx.lock(LOCK)
    found = tx.all(
        "UPDATE runs SET outcome = ? WHERE name = ? AND name <> '' RETURNING service", success, name
    )
    if not found:
        RUNS.insert(tx, Run(name=name, outcome=success, touched=tx.now))
    return any(service for (service,) in found)
