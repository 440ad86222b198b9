"""Provider changes, and what each probe or step answered before and after."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...model import Decision, InputError
from ..engines.base import Transaction
from ..packing import pack, unpack
from . import probes
from .table import Table


@dataclass(slots=True, kw_only=True)
class Change:
    id: int = 0
    endpoint: str
    model: str
    began: float  # The first pass that looks different: an estimate.
    detected: float
    accepted: float | None = None
    probes: int = 0  # How many were compared.
    moved: int = 0  # How many of them differ, each taken alone.
    flip_before: float | None = None
    flip_after: float | None = None
    raised_flips: bool = False  # Beyond chance.
    note: str = ""  # On the served model and the fingerprint, where they changed too.


@dataclass(frozen=True, slots=True)
class Answer:
    """One decision of a probe, and how often it came in each period."""

    example: Decision | None  # None stands for all the rarer ones together.
    before: int
    after: int


@dataclass(slots=True, kw_only=True)
class ChangedProbe:
    id: int = 0
    change: int = 0
    probe: int  # Its id. For a step that confirmed the change and is no probe, the negative of its own.
    step: int  # As for `Probe`.
    run: int
    run_name: str
    service: str
    agent: str
    site: str
    captured: float
    moved: bool
    answers: bytes | None  # Read them with `answers_of`.

    @property
    def probe_id(self) -> int | None:
        return self.probe if self.probe > 0 else None


CHANGES = Table("changes", Change)
CHANGED_PROBES = Table("change_probes", ChangedProbe)


def listed(tx: Transaction, limit: int = 100) -> list[Change]:
    """List the open changes, then the newest."""
    return CHANGES.where(tx, "TRUE ORDER BY accepted IS NOT NULL, id DESC LIMIT ?", limit)


def get(tx: Transaction, id: int) -> Change | None:
    return CHANGES.get(tx, id)


def require(tx: Transaction, id: int) -> Change:
    if (change := get(tx, id)) is None:
        raise InputError(f"There is no change {id}. `otel-consistency changes list` shows them.")
    return change


def open_of(tx: Transaction, endpoint: str, model: str) -> Change | None:
    return CHANGES.first(tx, "endpoint = ? AND model = ? AND accepted IS NULL", endpoint, model)


def latest_of(tx: Transaction, endpoint: str, model: str) -> Change | None:
    return CHANGES.first(tx, "endpoint = ? AND model = ? ORDER BY id DESC", endpoint, model)


def probes_of(tx: Transaction, change: int) -> list[ChangedProbe]:
    """List the probes that were compared, with those that moved first."""
    return CHANGED_PROBES.where(tx, "change = ? ORDER BY moved DESC, probe", change)


def answers_of(probe: ChangedProbe) -> list[Answer] | None:
    """Unpack a probe's answers, the earlier period's commonest first. None once the text is gone."""
    if probe.answers is None:
        return None
    return [
        Answer(None if example is None else Decision.from_json(example), before, after)
        for example, before, after in unpack(probe.answers)
    ]


def pack_answers(answers: Sequence[Answer]) -> bytes:
    return pack([[each.example and each.example.to_json(), each.before, each.after] for each in answers])


def save(tx: Transaction, change: Change, compared: Sequence[ChangedProbe]) -> None:
    """Add a change, or bring it up to date. A probe that moved and came back stays as it was."""
    if not change.id:
        CHANGES.insert(tx, change)
    stored = {probe.probe: probe for probe in probes_of(tx, change.id)}
    for probe in compared:
        probe.change = change.id
        if (earlier := stored.get(probe.probe)) is None:
            stored[probe.probe] = CHANGED_PROBES.insert(tx, probe)
        elif probe.moved or not earlier.moved:
            probe.id, stored[probe.probe] = earlier.id, probe
            CHANGED_PROBES.update(tx, [probe])
    change.probes, change.moved = len(stored), sum(probe.moved for probe in stored.values())
    CHANGES.update(tx, [change])


def accept(tx: Transaction, id: int) -> bool:
    """End the alarm and take a new baseline. False, and nothing is done, where it was accepted already."""
    tx.lock(probes.LOCK)
    change = require(tx, id)
    if change.accepted is not None:
        return False
    tx.execute("UPDATE changes SET accepted = ? WHERE id = ?", tx.now, id)
    probes.reset_baseline(tx, change.endpoint, change.model)
    return True
