"""What a reviewer can do to guidelines."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import guidelines
from ..guidelines import Generated, Guideline, exchange
from ..model import InputError
from .context import ViewContext
from .jobs import JobPlan, Outcome, Progress, Result
from .queries import Approval, Generation, OrderById, Upload, Verification
from .views.guidelines import GuidelineRow, require, row_of
from .views.jobs import Job, submit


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

    async def work(progress: Progress) -> Result:
        return Result(list(map(_generated, await context.generator.generate(plan))))

    job = JobPlan(
        title="Write guidelines",
        text=str(plan),
        action="/guidelines/generate",
        back="/guidelines",
        work=work if plan else None,
        cost=plan.cost,
        quoted_steps=plan.quoted_steps,
    )
    return await submit(context, order, job)


def _generated(result: Generated) -> Outcome:
    if result.guideline is None:
        steps = ", ".join(map(str, result.steps))
        return Outcome(f"Skipped steps {steps}. The model's answer: {result.result}. {result.advice}".strip())
    return Outcome(f"{result.result.capitalize()}: {result.guideline.wording.content}", result.guideline.id)


async def verify(context: ViewContext, order: Verification) -> Job:
    id = await context.store.reading(require, order.id)
    plan = await context.verifier.plan(id)

    async def work(progress: Progress) -> Result:
        report = await context.verifier.verify(plan)
        verdict = f"Verdict: {report.verdict.replace('_', ' ')}."
        return Result([Outcome(" ".join([verdict, *report.reasons]), id)])

    job = JobPlan(
        title=f"Verify guideline {id}",
        text=str(plan),
        action=f"/guidelines/{id}/verify",
        back=f"/guidelines/{id}",
        work=work,
        cost=plan.cost,
        most=plan.most,
    )
    return await submit(context, order, job)
