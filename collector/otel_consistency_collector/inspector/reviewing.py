"""What a reviewer can do to guidelines."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..guidelines import Generated, Guideline, Status, exchange, review
from ..model import InputError
from ..store import Transaction
from .context import ViewContext
from .jobs import JobPlan, Outcome, Progress, Result
from .queries import Approval, Generation, Review, Upload, Verification
from .views.guidelines import GuidelineRow, require, row_of
from .views.jobs import Job, submit


@dataclass(frozen=True, slots=True)
class Imported:
    added: list[int]  # They await review.
    already_there: int


async def approve(context: ViewContext, order: Approval) -> GuidelineRow:
    return await _decide(context, order, Status.APPROVED, partial(review.approve, override=order.override))


async def reject(context: ViewContext, order: Review) -> GuidelineRow:
    return await _decide(context, order, Status.REJECTED, review.reject)


async def retire(context: ViewContext, order: Review) -> GuidelineRow:
    return await _decide(context, order, Status.RETIRED, review.retire)


async def _decide(
    context: ViewContext, order: Review, wanted: Status, decide: Callable[[Transaction, int], Guideline]
) -> GuidelineRow:
    def write(tx: Transaction) -> Guideline:
        id = require(tx, order.id)
        is_due = order.revision is None or review.is_current(tx, id, order.revision, wanted)
        return decide(tx, id) if is_due else review.find(tx, id)

    return row_of(await context.store.writing(write))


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
        written = await context.generator.generate(plan, progress.follow)
        return Result(list(map(_generated, written)), failed=not any(each.guideline for each in written))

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
        report = await context.verifier.verify(plan, progress.follow)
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
