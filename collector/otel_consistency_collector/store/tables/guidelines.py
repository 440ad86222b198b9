"""Guidelines, and the steps that they were written from."""

from collections.abc import Collection, Iterable
from dataclasses import KW_ONLY, asdict, astuple, dataclass, replace
from enum import StrEnum

from ...model import Json, Mode
from ..engines.base import Row, Transaction
from ..packing import pack, unpack
from .table import LARGEST_ID

LOCK = "guidelines"  # Held by whoever decides on a change from what is there.
CATEGORIES = ("strategy", "recovery", "optimization")


class Status(StrEnum):
    PENDING = "pending"  # Awaiting review.
    APPROVED = "approved"  # The only ones that reach an agent.
    REJECTED = "rejected"
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Wording:
    """A guideline's text, which is untrusted. It is never edited, so its verdict and approval stay true."""

    content: str
    category: str = CATEGORIES[0]
    trigger: str = ""
    rationale: str = ""
    implementation_steps: tuple[str, ...] = ()
    quoted: tuple[
        int, ...
    ] = ()  # The steps that its worked examples come from. It goes when one of them does.


_WITHDRAWN = Wording("Its examples were removed with a run that they quoted.")


@dataclass(frozen=True, slots=True)
class Guideline:
    wording: Wording
    service: str | None = None  # None is every service.
    agent: str | None = None  # None is every agent; "" is an agent without a name.
    _: KW_ONLY
    status: Status = Status.PENDING
    mode: Mode = Mode.FAITHFUL  # In which its steps were flagged, and in which it is verified.
    support: int = 1  # Flagged steps that it stands for.
    created: float = 0
    reviewed: float | None = None
    overridden: bool = False  # It was approved without a pass.
    verdict: str = ""  # Of its latest verification.
    entity: Json | None = None  # As it was imported, so that an export loses nothing.
    id: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """A step that a guideline was written from."""

    guideline: int
    step: int
    run: int
    site: str
    task_id: str
    task_digest: str  # Of the task's text as it was.
    task: str  # That text, without ids and personal details.
    reviewed: bool = False  # It was there at the approval. Later ones don't widen what was approved.


_COLUMNS = "wording, service, agent, status, mode, support, created, reviewed, overridden, verdict, entity"
_SOURCE_COLUMNS = "guideline, step, run, site, task_id, task_digest, task, reviewed"


def add(tx: Transaction, new: Guideline) -> Guideline:
    id = tx.value(
        f"INSERT INTO guidelines ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        pack(asdict(new.wording)),
        new.service,
        new.agent,
        new.status.value,
        new.mode.value,
        new.support,
        tx.now,
        new.reviewed,
        new.overridden,
        new.verdict,
        new.entity and pack(new.entity),
    )
    return replace(new, id=id, created=tx.now)


def _where(tx: Transaction, condition: str = "TRUE", *parameters: object) -> list[Guideline]:
    rows = tx.all(f"SELECT {_COLUMNS}, id FROM guidelines WHERE {condition} ORDER BY id", *parameters)
    return [_guideline(row) for row in rows]


def _guideline(row: Row) -> Guideline:
    packed, service, agent, status, mode, support, created, reviewed, overridden, verdict, entity, id = row
    words = unpack(packed)
    return Guideline(
        Wording(**words | {name: tuple(words.get(name, ())) for name in ("implementation_steps", "quoted")}),
        service,
        agent,
        status=Status(status),
        mode=Mode(mode),
        support=support,
        created=created,
        reviewed=reviewed,
        overridden=bool(overridden),
        verdict=verdict,
        entity=entity and unpack(entity),
        id=id,
    )


def get(tx: Transaction, id: int) -> Guideline | None:
    return next(iter(_where(tx, "id = ?", id)), None) if 0 < id <= LARGEST_ID else None


def listed(tx: Transaction, status: Status | None = None) -> list[Guideline]:
    """List all guidelines, or those with one status, oldest first."""
    return _where(tx, "status = ?", status.value) if status else _where(tx)


def for_agent(tx: Transaction, service: str, agent: str, status: Status) -> list[Guideline]:
    condition = "status = ? AND (agent IS NULL OR agent = ?) AND (service IS NULL OR service = ?)"
    return _where(tx, condition, status.value, agent, service)


def approved_with(tx: Transaction, verdicts: Collection[str]) -> list[int]:
    rows = tx.among(
        "SELECT id FROM guidelines WHERE verdict IN ({}) AND status = 'approved' ORDER BY id", verdicts
    )
    return [id for (id,) in rows]


def counts(tx: Transaction) -> dict[Status, int]:
    found: dict[str, int] = dict(tx.all("SELECT status, count(*) FROM guidelines GROUP BY status"))
    return {status: found.get(status.value, 0) for status in Status}


def set_status(tx: Transaction, id: int, status: Status, *, overridden: bool = False) -> None:
    update = "UPDATE guidelines SET status = ?, reviewed = ?, overridden = ? WHERE id = ?"
    tx.execute(update, status.value, tx.now, overridden, id)
    tx.execute("UPDATE guideline_sources SET reviewed = TRUE WHERE guideline = ?", id)


def add_support(tx: Transaction, id: int, steps: int) -> None:
    tx.execute("UPDATE guidelines SET support = support + ? WHERE id = ?", steps, id)


def set_report(tx: Transaction, id: int, verdict: str, report: Json) -> None:
    tx.execute("UPDATE guidelines SET verdict = ?, report = ? WHERE id = ?", verdict, pack(report), id)


def report(tx: Transaction, id: int) -> Json | None:
    packed = tx.value("SELECT report FROM guidelines WHERE id = ?", id)
    return unpack(packed) if packed else None


def add_sources(tx: Transaction, new: Iterable[Source]) -> None:
    insert = f"INSERT INTO guideline_sources ({_SOURCE_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
    tx.many(insert + " ON CONFLICT DO NOTHING", [astuple(source) for source in new])


def sources(tx: Transaction, ids: Collection[int]) -> dict[int, list[Source]]:
    """Return the sources of each of these guidelines, oldest first."""
    found: dict[int, list[Source]] = {id: [] for id in ids}
    select = f"SELECT {_SOURCE_COLUMNS} FROM guideline_sources WHERE guideline IN ({{}}) ORDER BY step"
    for row in tx.among(select, ids):
        source = Source(**dict(zip(_SOURCE_COLUMNS.split(", "), row, strict=True)))
        source = replace(source, reviewed=bool(source.reviewed))
        found[source.guideline].append(source)
    return found


def forget(tx: Transaction, run_ids: Collection[int]) -> None:
    """Remove the text and ids taken from these runs (by `runs.id`). A guideline then has only its trigger."""
    _withdraw_quotations(tx, run_ids)
    # By step too, since a run may have been joined to another since.
    steps = "SELECT id FROM steps WHERE run IN ({})"
    tx.among(f"DELETE FROM guideline_sources WHERE step IN ({steps})", run_ids)
    tx.among("DELETE FROM guideline_sources WHERE run IN ({})", run_ids)


def _withdraw_quotations(tx: Transaction, run_ids: Collection[int]) -> None:
    """What is left of the examples has not been verified or approved, so the whole guideline is retired."""
    quoting = [one for one in _where(tx, "entity IS NULL") if one.wording.quoted] if run_ids else []
    if not quoting:
        return
    gone = {id for (id,) in tx.among("SELECT id FROM steps WHERE run IN ({})", run_ids)}
    for one in quoting:
        if gone.intersection(one.wording.quoted):
            tx.execute(
                "UPDATE guidelines SET wording = ?, status = ?, verdict = '', report = NULL WHERE id = ?",
                *(pack(asdict(_WITHDRAWN)), Status.RETIRED.value, one.id),
            )


def delete_agent(tx: Transaction, agent: str, service: str | None = None) -> int:
    """Remove an agent's own guidelines, in one service or all. Returns how many there were."""
    condition, values = ("agent = ?", [agent])
    if service is not None:
        condition, values = "agent = ? AND service = ?", [agent, service]
    owned = f"SELECT id FROM guidelines WHERE {condition}"
    tx.execute(f"DELETE FROM guideline_sources WHERE guideline IN ({owned})", *values)
    return tx.execute(f"DELETE FROM guidelines WHERE {condition}", *values)
