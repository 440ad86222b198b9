"""What a reviewer sees and decides. A request that can't be met raises InputError."""

from dataclasses import dataclass
from hashlib import sha256

from ..model import InputError
from ..store import Transaction
from ..store.tables import guidelines
from ..store.tables.guidelines import LOCK, Guideline, Source, Status
from .conflicts import conflicts
from .prompt import prompt_text
from .statistics.report import Report
from .statistics.verdict import Verdict

_HARM = (Verdict.HARMFUL.value, Verdict.STEADILY_WRONG.value)


class Conflict(InputError):
    """The guideline has changed since the reviewer saw it."""


@dataclass(frozen=True, slots=True)
class Details:
    guideline: Guideline
    injected: str  # Exactly what an agent would get.
    sources: list[Source]
    report: Report | None
    conflicts: list[Guideline]

    @property
    def revision(self) -> str:
        """It changes with all that a decision rests on: the text, the status, the verdict and the sources."""
        one = self.guideline
        seen = (
            one.wording,
            one.status.value,
            one.reviewed,
            one.verdict,
            [source.step for source in self.sources],
        )
        return sha256(repr(seen).encode()).hexdigest()[:16]

    def is_new(self, source: Source) -> bool:
        """Merged in since the approval, so that retrieval does not use it yet."""
        return self.guideline.status is Status.APPROVED and not source.reviewed


def listed(tx: Transaction, status: Status | None = None, agent: str | None = None) -> list[Guideline]:
    """Oldest first. With `agent`, those that it could get."""
    found = guidelines.listed(tx, status)
    return [guideline for guideline in found if agent is None or guideline.agent in (None, agent)]


def find(tx: Transaction, id: int) -> Guideline:
    found = guidelines.get(tx, id)
    if not found:
        raise InputError(f"There is no guideline {id}. `otel-consistency guidelines list` shows the ids.")
    return found


def show(tx: Transaction, id: int) -> Details:
    guideline = find(tx, id)
    report = guidelines.report(tx, id)
    return Details(
        guideline,
        prompt_text([guideline.wording]),
        guidelines.sources(tx, [id])[id],
        Report.from_json(report) if report else None,
        conflicts(guideline, guidelines.listed(tx)),
    )


def is_harmful_in_use(guideline: Guideline) -> bool:
    return guideline.status is Status.APPROVED and guideline.verdict in _HARM


def harmful_in_use(tx: Transaction) -> list[int]:
    return guidelines.approved_with(tx, _HARM)


def is_current(tx: Transaction, id: int, revision: str, wanted: Status) -> bool:
    """Whether a decision made on `revision` is still to be taken. Raises Conflict where it is outdated.

    The second half of a double click is not: it finds what it wants, and changes nothing.
    """
    tx.lock(LOCK)
    shown = show(tx, id)
    if shown.revision == revision:
        return True
    one = shown.guideline
    if one.status is wanted and not is_harmful_in_use(one) and not any(map(shown.is_new, shown.sources)):
        return False
    verdict = f"its verdict is {one.verdict.replace('_', ' ')}" if one.verdict else "it has no verdict"
    raise Conflict(
        f"Guideline {id} has changed since you read it, so nothing was done. "
        f"It is now {one.status}, and {verdict}. Read it again, and then decide."
    )


def approve(tx: Transaction, id: int, *, override: bool = False) -> Guideline:
    """One that has not passed verification needs `override`, which is recorded."""
    tx.lock(LOCK)
    verdict = find(tx, id).verdict
    if verdict != Verdict.PASSED and not override:
        state = f"did not pass verification ({verdict})" if verdict else "has not been verified"
        raise InputError(f"Guideline {id} {state}. Verify it, or approve it anyway with --override.")
    guidelines.set_status(tx, id, Status.APPROVED, overridden=verdict != Verdict.PASSED)
    return find(tx, id)


def reject(tx: Transaction, id: int) -> Guideline:
    """Turn it down. If it was approved, no new run gets it."""
    tx.lock(LOCK)
    find(tx, id)
    guidelines.set_status(tx, id, Status.REJECTED)
    return find(tx, id)


def retire(tx: Transaction, id: int) -> Guideline:
    """Take an approved one out of use. Runs that are under way keep it."""
    tx.lock(LOCK)
    guideline = find(tx, id)
    if guideline.status not in (Status.APPROVED, Status.RETIRED):
        raise InputError(f"Guideline {id} is {guideline.status}, so it is not in use. Reject it instead.")
    guidelines.set_status(tx, id, Status.RETIRED, overridden=guideline.overridden)
    return find(tx, id)
