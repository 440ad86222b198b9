"""What a reviewer can do to guidelines."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import guidelines
from ..guidelines import Generated, Guideline, exchange
from ..model import InputError
from .context import ViewContext
from .jobs import Job, Outcome
from .queries import Approval, Generation, JobQuery, OrderById, Upload, Verification
from .views.guidelines import GuidelineRow, require, row_of


@dataclass(frozen=True, slots=True)
class Imported:
    added: list[int]  # They await review.
    already_there: int


async def approve(context: ViewContext, order: Approval) -> GuidelineRow:
    write = context.store.writing
    return row_of(
        await write(lambda tx: guidelines.approve(tx, require(tx, order.id), override=order.override))
    )


async def reject(context: ViewContext, order: OrderById) -> GuidelineRow:
    return row_of(await context.store.writing(lambda tx: guidelines.reject(tx, require(tx, order.id))))


async def retire(context: ViewContext, order: OrderById) -> GuidelineRow:
    return row_of(await context.store.writing(lambda tx: guidelines.retire(tx, require(tx, order.id))))


async def import_file(context: ViewContext, upload: Upload) -> Imported:
    incoming = await asyncio.to_thread(_entities, upload)
    added = await context.store.writing(exchange.add_new, incoming)
    return Imported([guideline.id for guideline in added], len(incoming) - len(added))


def _entities(upload: Upload) -> list[Guideline]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(upload.file)
        try:
            return exchange.read_entities(path, upload.agent)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "The file")) from None


async def generate(context: ViewContext, order: Generation) -> Job:
    plan = await context.generator.plan(agent=order.agent, step=order.step, most=order.most)

    async def work() -> list[Outcome]:
        return list(map(_generated, await context.generator.generate(plan)))

    arguments = order.model_dump(exclude={"dry_run"}, exclude_none=True)
    job = Job("Write guidelines", str(plan), "/guidelines/generate", arguments)
    if not plan.assignments:
        job.state = "done"
    return context.jobs.add(job, work if plan.assignments and not order.dry_run else None)


def _generated(result: Generated) -> Outcome:
    if result.guideline is None:
        steps = ", ".join(map(str, result.steps))
        return Outcome(f"Skipped steps {steps}. The model's answer: {result.result}. {result.advice}".strip())
    return Outcome(f"{result.result.capitalize()}: {result.guideline.wording.content}", result.guideline.id)


async def verify(context: ViewContext, order: Verification) -> Job:
    id = await context.store.reading(require, order.id)
    plan = await context.verifier.plan(id)

    async def work() -> list[Outcome]:
        report = await context.verifier.verify(plan)
        return [Outcome(" ".join([f"Verdict: {report.verdict.replace('_', ' ')}.", *report.reasons]), id)]

    job = Job(f"Verify guideline {id}", str(plan), f"/guidelines/{id}/verify", {})
    return context.jobs.add(job, None if order.dry_run else work)


async def job(context: ViewContext, query: JobQuery) -> Job:
    return context.jobs.get(query.id)
