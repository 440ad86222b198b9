"""What a reviewer can do to guidelines."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import guidelines
from ..guidelines import Generated, Guideline, exchange
from ..model import InputError
from .desk import Desk
from .jobs import Job, Outcome
from .queries import Approval, Generation, JobQuery, OrderById, Upload, Verification
from .views.guidelines import GuidelineRow, require, row_of


@dataclass(frozen=True, slots=True)
class Imported:
    added: list[int]  # They await review.
    already_there: int


async def approve(desk: Desk, order: Approval) -> GuidelineRow:
    write = desk.runtime.store.writing
    return row_of(
        await write(lambda tx: guidelines.approve(tx, require(tx, order.id), override=order.override))
    )


async def reject(desk: Desk, order: OrderById) -> GuidelineRow:
    return row_of(await desk.runtime.store.writing(lambda tx: guidelines.reject(tx, require(tx, order.id))))


async def retire(desk: Desk, order: OrderById) -> GuidelineRow:
    return row_of(await desk.runtime.store.writing(lambda tx: guidelines.retire(tx, require(tx, order.id))))


async def import_file(desk: Desk, upload: Upload) -> Imported:
    incoming = await asyncio.to_thread(_entities, upload)
    added = await desk.runtime.store.writing(exchange.add_new, incoming)
    return Imported([guideline.id for guideline in added], len(incoming) - len(added))


def _entities(upload: Upload) -> list[Guideline]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(upload.file)
        try:
            return exchange.read_entities(path, upload.agent)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "The file")) from None


async def generate(desk: Desk, order: Generation) -> Job:
    plan = await guidelines.plan_generation(desk.runtime, agent=order.agent, step=order.step, most=order.most)

    async def work() -> list[Outcome]:
        return list(map(_generated, await guidelines.generate(desk.runtime, plan)))

    arguments = order.model_dump(exclude={"dry_run"}, exclude_none=True)
    job = Job("Write guidelines", str(plan), "/guidelines/generate", arguments)
    if not plan.assignments:
        job.state = "done"
    return desk.jobs.add(job, work if plan.assignments and not order.dry_run else None)


def _generated(result: Generated) -> Outcome:
    if result.guideline is None:
        steps = ", ".join(map(str, result.steps))
        return Outcome(f"Skipped steps {steps}. The model's answer: {result.result}. {result.advice}".strip())
    return Outcome(f"{result.result.capitalize()}: {result.guideline.wording.content}", result.guideline.id)


async def verify(desk: Desk, order: Verification) -> Job:
    id = await desk.runtime.store.reading(require, order.id)
    plan = await guidelines.plan_verification(desk.runtime, id)

    async def work() -> list[Outcome]:
        report = await guidelines.verify(desk.runtime, plan)
        return [Outcome(" ".join([f"Verdict: {report.verdict.replace('_', ' ')}.", *report.reasons]), id)]

    job = Job(f"Verify guideline {id}", str(plan), f"/guidelines/{id}/verify", {})
    return desk.jobs.add(job, None if order.dry_run else work)


async def job(desk: Desk, query: JobQuery) -> Job:
    return desk.jobs.get(query.id)
