"""Work that outlasts a request. The store holds each job, so any replica can show or cancel it.

A kind of job is a route whose answer turns a `JobOrder` into a `JobPlan`, and hands both to `Jobs.submit`:

    Route("POST", "/guidelines/{id}/verify", reviewing.verify, "Test it by replay", then=JOB)

A job whose process stops is not resumed, since that would spend again unasked. It reads as failed.
"""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, field

from ..budget import Cost
from ..experiment import Advance
from ..model import InputError, Json, Unavailable
from ..store import Store, Transaction
from ..store.packing import pack, unpack
from ..store.tables import jobs
from ..store.tables.jobs import JobRow, State
from .queries import JobOrder

_log = logging.getLogger(__name__)
_RENEW_SECONDS = 1
_KEPT = "What it had spent stays spent, and what it had finished is kept."


@dataclass(frozen=True, slots=True)
class Outcome:
    text: str
    guideline: int | None = None


@dataclass(frozen=True, slots=True)
class Result:
    outcomes: Sequence[Outcome]
    details: Json | None = None  # For the API, and for the plan's `template`.
    failed: bool = False


INTERRUPTED = Result(
    [Outcome(f"It did not finish: the process that ran it was stopped, or lost the store. {_KEPT}")]
)
_CANCELLED = Result([Outcome(f"It was cancelled. {_KEPT}")])


@dataclass(slots=True)
class Progress:
    """The work calls it with how many parts are done, and of how many. The total may grow."""

    done: int = 0
    total: int = 0
    tokens: int = 0  # Spent so far.

    def __call__(self, done: int, total: int) -> None:
        self.done, self.total = done, total

    def follow(self, advance: Advance) -> None:
        """An experiment's `on_progress`."""
        self.done, self.total, self.tokens = advance.done, advance.total, advance.tokens


# It fails by raising InputError or Unavailable, whose message the page shows. It is cancelled as any task is.
Work = Callable[[Progress], Awaitable[Result]]


@dataclass(frozen=True, slots=True, kw_only=True)
class JobPlan:
    title: str
    text: str  # What it will do. Neither this nor the title may quote a prompt or an answer.
    action: str  # The path that starts it.
    back: str  # The page that it belongs to.
    work: Work | None  # None where there is nothing to do.
    cost: Cost = field(default_factory=Cost)
    most: Cost | None = None  # Where it may take more than that.
    quoted_steps: Collection[int] = ()  # Its arguments and result are removed with any of these steps' text.
    template: str = ""  # Of a part of the job's page, which shows the result's `details` as `view.details`.

    def to_json(self) -> Json:
        costs = {"cost": asdict(self.cost), "most": self.most and asdict(self.most)}
        return {"title": self.title, "text": self.text, "back": self.back, "template": self.template, **costs}


class Jobs:
    """Runs this process's jobs."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._tasks: set[asyncio.Task[None]] = set()

    async def submit(self, order: JobOrder, plan: JobPlan) -> str:
        """Store the job, start it unless it is a dry run, and return its id."""
        # Shielded, or a client that leaves could store a job that nobody runs.
        return await asyncio.shield(self._submit(order, plan))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _submit(self, order: JobOrder, plan: JobPlan) -> str:
        job = JobRow(
            name=secrets.token_hex(8),
            action=plan.action,
            state="done" if plan.work is None else "planned" if order.dry_run else "running",
            plan=pack(plan.to_json()),
            arguments=pack(order.model_dump(mode="json", exclude={"id", "dry_run"}, exclude_none=True)),
        )
        stored = await self._store.writing(_add, job, plan.quoted_steps)
        if stored is job and job.state == "running" and plan.work:
            task = asyncio.create_task(self._run(job.name, plan.work))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return stored.name

    async def _run(self, name: str, work: Work) -> None:
        progress = Progress()
        working = asyncio.create_task(_result_of(name, work, progress))
        state: State = "failed"
        result = INTERRUPTED
        try:
            if await self._hold(name, working, progress):
                state, result = "cancelled", _CANCELLED
        finally:
            working.cancel()
            await asyncio.wait([working])
            if not working.cancelled():
                result = working.result()
                state = "failed" if result.failed else "done"
            with suppress(Unavailable):  # Its lease then runs out.
                await self._store.writing(jobs.finish, name, state, pack(asdict(result)), *astuple(progress))

    async def _hold(self, name: str, working: asyncio.Task[Result], progress: Progress) -> bool:
        """Renew the lease until the work ends or must. Return whether somebody asked to cancel it."""
        while not (await asyncio.wait([working], timeout=_RENEW_SECONDS))[0]:
            with suppress(Unavailable):
                job = await self._store.writing(jobs.renew, name, *astuple(progress))
                if job is None or job.cancelling:
                    return job is not None
        return False


def _add(tx: Transaction, job: JobRow, quoted_steps: Collection[int]) -> JobRow:
    """An action that is running is not started again, so that a double click does not pay twice."""
    tx.lock(jobs.LOCK)
    twin = jobs.held(tx, job.action) if job.state == "running" else None
    if twin is None:
        return jobs.add(tx, job, quoted_steps)
    if not (twin.arguments and job.arguments and unpack(twin.arguments) == unpack(job.arguments)):
        raise Unavailable(f"Job {twin.name} is doing such work now. Try again when it has ended.")
    return twin


async def _result_of(name: str, work: Work, progress: Progress) -> Result:
    try:
        return await work(progress)
    except (InputError, Unavailable) as error:
        return Result([Outcome(str(error))], failed=True)
    except Exception:
        _log.exception("Job %s failed.", name)
        return Result([Outcome("It failed. The log has the cause.")], failed=True)
