"""What is wrong now, which every page says."""

from dataclasses import dataclass

from ...guidelines import review
from ...replay import WaitCause
from ...store import Transaction
from ...store.tables import outages
from ..context import ViewContext
from ..queries import Query

_USUAL_RATE_LIMIT = 60  # Seconds. A shorter one passes with nobody's help.


@dataclass(frozen=True, slots=True)
class FailingEndpoint:
    endpoint: str
    cause: WaitCause
    summary: str  # Of its latest failure.
    since: float
    latest: float
    advice: str


@dataclass(frozen=True, slots=True)
class Notices:
    failing_endpoints: list[FailingEndpoint]
    harmful_guidelines: list[int]  # They are approved, and their latest verification found harm.


async def notices(context: ViewContext, _: Query) -> Notices:
    return await context.store.reading(_notices)


def _notices(tx: Transaction) -> Notices:
    failing = [
        FailingEndpoint(endpoint, WaitCause(cause), summary, since, latest, WaitCause(cause).advice)
        for endpoint, cause, summary, since, latest in outages.listed(tx)
        if cause != WaitCause.RATE_LIMIT or latest - since > _USUAL_RATE_LIMIT
    ]
    return Notices(failing, review.harmful_in_use(tx))
