"""Work that outlasts a request. Only this process knows of a job; what the job makes goes into the store."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

from ..model import InputError, Unavailable
from .queries import NotFound

_log = logging.getLogger(__name__)
_REMEMBERED = 100


@dataclass(frozen=True, slots=True)
class Outcome:
    text: str
    guideline: int | None = None


@dataclass(slots=True)
class Job:
    """Poll it until its state is no longer `running`. A dry run stays `planned`."""

    title: str
    plan: str  # What it will do, and the cost.
    action: str  # The path that starts it, with `arguments`.
    arguments: dict[str, str | int]
    state: Literal["planned", "running", "done", "failed"] = "planned"
    outcomes: list[Outcome] = field(default_factory=list)
    id: str = field(default_factory=lambda: secrets.token_hex(8))


Work = Callable[[], Awaitable[list[Outcome]]]


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def get(self, id: str) -> Job:
        if id not in self._jobs:
            raise NotFound(
                "This process does not know that job: it was restarted, or another replica has the job. "
                "What a job made is under Guidelines."
            )
        return self._jobs[id]

    def add(self, job: Job, work: Work | None = None) -> Job:
        """An action that is running is not started again, so that a double click does not pay twice."""
        running = [other for other in self._jobs.values() if other.state == "running"]
        if work and (twin := next((other for other in running if other.action == job.action), None)):
            if twin.arguments != job.arguments:
                raise Unavailable(f"Job {twin.id} is doing such work now. Try again when it has ended.")
            return twin
        ended = [id for id, other in self._jobs.items() if other.state != "running"]
        for id in ended[:-_REMEMBERED]:
            del self._jobs[id]
        self._jobs[job.id] = job
        if work:
            job.state = "running"
            task = asyncio.create_task(_run(job, work))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return job

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _run(job: Job, work: Work) -> None:
    try:
        job.outcomes, job.state = await work(), "done"
    except (InputError, Unavailable) as error:
        job.outcomes, job.state = [Outcome(str(error))], "failed"
    except Exception:
        _log.exception("Job %s failed.", job.id)
        job.outcomes, job.state = [Outcome("It failed. The log has the cause.")], "failed"
