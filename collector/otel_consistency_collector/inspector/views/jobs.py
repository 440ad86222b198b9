"""Jobs: what each will cost, how far it is, and how it ended."""

from dataclasses import dataclass, replace

from ...budget import Cost, Terms
from ...model import Json, Unavailable
from ...store import Transaction
from ...store.packing import unpack
from ...store.tables import jobs
from ...store.tables.jobs import JobRow, State
from ..context import ViewContext
from ..jobs import INTERRUPTED, JobPlan, Outcome
from ..queries import JobCancellation, JobOrder, JobQuery, NotFound, Query

_FORGOTTEN = Outcome(
    "Its result was removed with the prompts that it rests on, which expired or were deleted."
)


@dataclass(frozen=True, slots=True)
class BudgetLeft:
    """What a job can draw on now. A limit that is not set is null."""

    tokens: float | None
    money: float | None
    currency: str
    shortfall: str = ""  # Why a planned job would be refused.


@dataclass(frozen=True, slots=True)
class Job:
    """Poll it until its state is no longer `running`. A dry run stays `planned`."""

    id: str
    title: str
    plan: str  # What it will do.
    action: str  # The path that starts it, with `arguments`.
    arguments: Json | None  # None once they were removed with the prompts.
    back: str  # The page that it belongs to.
    state: State
    cancelling: bool
    created: float
    ended: float | None
    cost: Cost  # The forecast.
    most: Cost | None  # Where it may take more than that.
    budget: BudgetLeft
    done: int  # Parts of the work.
    total: int  # 0 until it is known. It may grow.
    tokens: int  # Spent so far, where the work says.
    outcomes: list[Outcome]
    details: Json | None  # The whole result, in a shape that depends on the action.
    template: str  # Of the part of its page that shows those.


@dataclass(frozen=True, slots=True)
class JobList:
    jobs: list[Job]  # The latest first, without their `arguments` and `details`.


async def submit(context: ViewContext, order: JobOrder, plan: JobPlan) -> Job:
    """What the route of each kind of job answers with."""
    return await job(context, JobQuery(id=await context.jobs.submit(order, plan)))


async def job(context: ViewContext, query: JobQuery) -> Job:
    found = await context.store.reading(lambda tx: _job(tx, _find(tx, query.id), _left(tx, context)))
    if found.state == "planned":
        try:
            await context.bucket.require(found.cost)
        except Unavailable as refusal:
            return replace(found, budget=replace(found.budget, shortfall=str(refusal)))
    return found


async def job_list(context: ViewContext, _: Query) -> JobList:
    def read(tx: Transaction) -> JobList:
        left = _left(tx, context)
        return JobList(
            [replace(_job(tx, row, left), arguments=None, details=None) for row in jobs.started(tx)]
        )

    return await context.store.reading(read)


async def cancel(context: ViewContext, order: JobCancellation) -> Job:
    await context.store.writing(jobs.ask_to_cancel, order.id)
    return await job(context, JobQuery(id=order.id))


def _find(tx: Transaction, id: str) -> JobRow:
    if (row := jobs.named(tx, id)) is None:
        raise NotFound(
            f"There is no job {id}. The last {jobs.MOST_KEPT} are kept, for `--content-days`. "
            "A guideline or verdict that it made is under Guidelines."
        )
    return row


def _left(tx: Transaction, context: ViewContext) -> BudgetLeft:
    terms = Terms(context.settings)
    tokens, money = (max(limit.left(tx), 0) if limit else None for limit in (terms.tokens, terms.money))
    return BudgetLeft(tokens, money, terms.prices.currency)


def _job(tx: Transaction, row: JobRow, budget: BudgetLeft) -> Job:
    plan, result = unpack(row.plan), unpack(row.result) if row.result else {}
    state, outcomes = row.state, [Outcome(**each) for each in result.get("outcomes", ())]
    if state == "running" and not row.is_held(tx.now):
        state, outcomes = "failed", list(INTERRUPTED.outcomes)
    elif state != "running" and row.arguments is None:
        outcomes = [_FORGOTTEN]
    return Job(
        id=row.name,
        title=plan["title"],
        plan=plan["text"],
        action=row.action,
        arguments=unpack(row.arguments) if row.arguments else None,
        back=plan["back"],
        state=state,
        cancelling=bool(row.cancelling) and state == "running",
        created=row.created,
        ended=row.ended,
        cost=Cost(**plan["cost"]),
        most=plan["most"] and Cost(**plan["most"]),
        budget=budget,
        done=row.done,
        total=row.total,
        tokens=row.tokens,
        outcomes=outcomes,
        details=result.get("details"),
        template=plan["template"],
    )
