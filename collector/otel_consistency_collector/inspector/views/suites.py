"""A pattern as a suite: saved as a file, or replayed with a fix."""

import asyncio
from dataclasses import dataclass

from ... import providers
from ...budget import Budget
from ...model import InputError
from ...patterns import Pattern
from ...providers import editing
from ...providers.parsing import parse_or_none
from ...store import Transaction
from ...suites import Fix, Gate, Trial
from ...suites.export import WARNING, exported
from ...suites.fix import tools_of
from ...suites.results import Status
from ...suites.selection import Choice, Selection, selected
from ..context import ViewContext
from ..jobs import JobPlan, Outcome, Progress, Result
from ..queries import FixOrder, SuiteQuery
from ..rendering import as_typed
from ..responses import Download
from .jobs import Job, submit
from .patterns import require

_MOST_BYTES = 32 * 2**20  # `serve` has little memory to spare.


@dataclass(frozen=True, slots=True)
class SuitePreview:
    """What would be saved or tried. The prompt, model and temperature are those of the latest step."""

    pattern: Pattern
    cases: int
    steady: int  # Further cases, which show whether a fix does harm.
    expecting: int  # Of the cases, those with a right answer.
    system_prompt: str
    prompts: int  # How many different ones all the cases have.
    model: str
    temperature: float | None
    notices: list[str]
    warning: str  # About the file.


async def suite_preview(context: ViewContext, query: SuiteQuery) -> SuitePreview:
    def view(tx: Transaction) -> SuitePreview:
        pattern, selection = _selection(tx, query)
        cases = selection.suite.cases
        torn = [case for case in cases if not case.steady]
        return SuitePreview(
            pattern=pattern,
            cases=len(torn),
            steady=len(cases) - len(torn),
            expecting=sum(case.expect is not None for case in torn),
            system_prompt=selection.system_prompt,
            prompts=len({editing.system_prompt(case.request) for case in cases}),
            model=cases[0].request.model,
            temperature=providers.temperature(cases[0].request),
            notices=[*selection.notices],
            warning=WARNING,
        )

    return await context.store.reading(view)


async def suite_export(context: ViewContext, query: SuiteQuery) -> Download:
    pattern, selection = await context.store.reading(_selection, query)
    export = await asyncio.to_thread(
        exported, selection, context.settings.redact_patterns, mask_details=query.mask
    )
    return Download(f"suite-{pattern.id}.jsonl", export.content)


async def try_fix(context: ViewContext, order: FixOrder) -> Job:
    if not context.has_endpoints:
        raise InputError("There is no endpoint to replay to. Give `serve` a --provider or --replay-url.")
    pattern, selection = await context.store.reading(_selection, order)
    trial = await asyncio.to_thread(
        Trial, selection.suite, _fix(order), order.mode, settings=context.settings, replayer=context.replayer
    )

    async def work(progress: Progress) -> Result:
        await context.trial_bucket.require(trial.cost)
        budget = Budget(context.trial_bucket)
        result = await trial.run(Gate(), judge=context.judge, budget=budget, on_progress=progress.follow)
        if lost := result.having(Status.ERROR):
            cause = (
                f"{len(lost):,} of {len(result.cases):,} cases could not be replayed. {lost[0].judged.error}"
            )
            return Result([Outcome(cause)], result.to_json(), failed=True)
        return Result([Outcome(result.verdict)], result.to_json(), failed=not result.passed)

    job = JobPlan(
        title="Try a fix",
        text=" ".join([str(trial), *trial.notices]),
        action=f"/patterns/{pattern.id}/try",
        back=f"/patterns/{pattern.id}/suite",
        work=work,
        cost=trial.cost,
        most=trial.cost_without_n if trial.cost_without_n != trial.cost else None,
        quoted_steps=selection.steps,
        template="suite_result",
    )
    return await submit(context, order, job)


def _selection(tx: Transaction, asked: SuiteQuery | FixOrder) -> tuple[Pattern, Selection]:
    pattern = require(tx, asked.id)
    return pattern, selected(
        tx,
        Choice(
            patterns=[pattern.id],
            most=asked.most,
            steady=asked.steady,
            mode=asked.mode,
            most_bytes=_MOST_BYTES,
        ),
    )


def _fix(order: FixOrder) -> Fix:
    prompt, base, appended = (
        text and as_typed(text)
        for text in (order.system_prompt, order.edited_from, order.append_system_prompt)
    )
    try:
        tools = None if order.tools is None else tools_of(parse_or_none(order.tools) or order.tools)
    except InputError as error:
        raise InputError(f"tools: {error}") from None
    is_edited = prompt is not None and prompt != base  # The form sends it either way.
    return Fix(
        system_prompt=prompt if is_edited else None,
        edited_from=base if is_edited else None,
        appended=appended,
        tools=tools,
        model=order.model,
        temperature=order.temperature,
    )
