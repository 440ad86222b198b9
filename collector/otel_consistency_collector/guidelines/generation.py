"""From flagged steps to guidelines that await review."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..budget import Budget, Cost, StoredBucket
from ..experiment import Design, Experiment, OnAdvance, Treatment, forecast
from ..metrics import Meter
from ..metrics.guidelines import GENERATIONS
from ..model import Decision, InputError, Mode, Request, Skip, Unavailable
from ..replay import Endpoint, Replayer
from ..settings import Settings
from ..store import Store, Transaction
from ..store.tables import guidelines
from ..store.tables.guidelines import LOCK, Guideline, Source, Status, Wording
from ..store.tables.steps import runs_by_step
from . import drafting, recorded
from .conflicts import conflicts, duplicate_of
from .drafting import Example, Result
from .embeddings import Matcher
from .recorded import Case
from .worked_examples import Quotation, quote

MOST_EXAMPLES = 3
_ANSWER_TOKENS = 250
_SHAPED, _UNSHAPED = "shaped", "unshaped"


@dataclass(frozen=True, slots=True)
class Assignment:
    """One guideline to be written."""

    examples: Sequence[Example]
    support: int
    endpoint: Endpoint
    request: Request
    unshaped: Request  # For an endpoint that refuses a schema.


@dataclass(frozen=True, slots=True)
class GenerationPlan:
    assignments: Sequence[Assignment]
    cost: Cost
    quotations: Sequence[Quotation] = ()  # Instead, with `guideline_examples`.
    unproven: int = 0  # Groups with no successful run to quote.

    def __len__(self) -> int:
        return len(self.assignments) + len(self.quotations)

    @property
    def quoted_steps(self) -> list[int]:
        shown = [example.case.step.id for each in self.assignments for example in each.examples]
        return shown + [step for each in self.quotations for step in each.wording.quoted]

    def __str__(self) -> str:
        left = f"Groups of flagged steps with no successful run to quote: {self.unproven}." * bool(
            self.unproven
        )
        if not self:
            return left or "No flagged step is waiting for a guideline."
        steps = sum(each.support for each in self.assignments) + sum(each.support for each in self.quotations)
        cost = f"About {self.cost}." if self.assignments else "They cost no tokens."
        return f"Guidelines to write: {len(self)}. Flagged steps: {steps}. {cost} {left}".strip()


@dataclass(frozen=True, slots=True)
class Generated:
    result: Result
    steps: tuple[int, ...]  # That it was written from.
    guideline: Guideline | None = None  # The new one, or the one that it was merged into.
    conflicts: Sequence[Guideline] = ()
    advice: str = ""  # Where no answer came.


class Unfinished(Unavailable):
    """The provider or the budget failed for some guidelines. The other answers are in `done`, and stored."""

    def __init__(self, cause: str, done: Sequence[Generated]) -> None:
        super().__init__(cause)
        self.done = done


@dataclass(frozen=True, kw_only=True)
class Generator:
    """Has a model write guidelines from groups of flagged steps, or quotes their successful runs."""

    store: Store
    settings: Settings
    replayer: Replayer
    bucket: StoredBucket
    matcher: Matcher
    meter: Meter

    async def plan(
        self, *, agent: str | None = None, step: int | None = None, most: int = 5
    ) -> GenerationPlan:
        """Choose the largest groups of flagged steps that have no guideline, or else `step`'s group."""
        model = None if self.settings.guideline_examples else self.settings.guideline_model
        if not model and not self.settings.guideline_examples:
            raise InputError(
                "No model is named to write guidelines. Set --guideline-model, or --guideline-examples."
            )
        found, covering = await self.store.reading(_waiting, agent, step)
        groups = await _grouped(found, covering, self.matcher)
        chosen = groups[:1] if step is not None else sorted(groups, key=len, reverse=True)
        if not model:
            quotations, unproven = await self.store.reading(_quotations, chosen, most)
            return GenerationPlan((), Cost.of([], self.settings), quotations, unproven)
        assignments = []
        for group in chosen[:most]:
            if examples := await self.store.reading(_examples, group):
                assignments.append(self._assignment(model, examples, support=len(group)))
        design = _design(assignments)
        wanted = {(place, _SHAPED): 1 for place in design}
        cost = forecast(design, wanted, replayer=self.replayer, settings=self.settings)
        return GenerationPlan(assignments, cost)

    async def generate(self, plan: GenerationPlan, on_progress: OnAdvance | None = None) -> list[Generated]:
        """Write the plan's guidelines and store them for review. A bad answer is counted and skipped.

        Where the provider or the budget fails, it stores those that were answered and raises Unfinished.
        `experiment` says how to follow it and how to cancel it.
        """
        if plan.quotations:
            return [await self._store_quotation(quotation) for quotation in plan.quotations]
        await self.bucket.require(plan.cost)
        design = _design(plan.assignments)
        asking = Experiment(
            design,
            settings=self.settings,
            replayer=self.replayer,
            budget=Budget(self.bucket),
            on_progress=on_progress,
        )
        await asking.draw({(place, _SHAPED): 1 for place in design})
        refused = [place for (place, _), failure in asking.failures.items() if failure.skip is Skip.REFUSED]
        await asking.draw({(place, _UNSHAPED): 1 for place in refused})
        done, causes = [], []
        for place, assignment in enumerate(plan.assignments):
            cell = place, _UNSHAPED if place in refused else _SHAPED
            if (failure := asking.failures.get(cell)) and not failure.is_the_models:
                causes.append(failure.cause)
                self.meter.count(GENERATIONS, Result.FAILED.value)
            else:
                done.append(await self._store_answer(assignment, asking.drawn[cell]))
                self.meter.count(GENERATIONS, done[-1].result.value)
        if causes:
            kept = ", ".join(str(each.guideline.id) for each in done if each.guideline)
            raise Unfinished(
                f"{len(causes)} of {len(design)} guidelines could not be written. {causes[0]}"
                + f" These were written: {kept}." * bool(kept),
                done,
            )
        return done

    def _assignment(self, model: str, examples: Sequence[Example], *, support: int) -> Assignment:
        service, like = examples[0].case.step.service, examples[0].request
        is_own = model == like.model  # Then the prompt goes where the step does.
        endpoint = self.replayer.route(service, like) if is_own else self.replayer.route_model(service, model)
        if endpoint is None:
            raise InputError("guideline_model: no endpoint serves it. Set --provider, or add an endpoint.")
        like = like if is_own else Request(endpoint.api, {"model": model})
        request = partial(drafting.request_for, like, examples)
        return Assignment(examples, support, endpoint, request(shaped=True), request(shaped=False))

    async def _store_quotation(self, quotation: Quotation) -> Generated:
        stored = await self.store.writing(_keep, quotation, quotation.wording)
        self.meter.count(GENERATIONS, stored.result.value)
        return stored

    async def _store_answer(self, assignment: Assignment, answers: Sequence[Decision]) -> Generated:
        steps = tuple(example.case.step.id for example in assignment.examples)
        if not answers:
            advice = "It was blank, filtered, or cut off by `output_cap`."
            return Generated(Result.EMPTY, steps, advice=advice)
        wording = await asyncio.to_thread(drafting.read, answers[0], assignment.examples)
        if isinstance(wording, Result):
            return Generated(wording, steps)
        return await self.store.writing(_keep, assignment, wording)


def _design(assignments: Sequence[Assignment]) -> Design[int, str]:
    return {
        place: {
            arm: Treatment(request, each.endpoint, output_tokens=_ANSWER_TOKENS)
            for arm, request in ((_SHAPED, each.request), (_UNSHAPED, each.unshaped))
        }
        for place, each in enumerate(assignments)
    }


def _waiting(
    tx: Transaction, agent: str | None, step: int | None
) -> tuple[list[Case], list[tuple[tuple[str | None, str | None, str], str]]]:
    """Flagged steps that no guideline was written from, and the places and tasks that one covers."""
    known = guidelines.listed(tx)
    sources = guidelines.sources(tx, [guideline.id for guideline in known])
    used = {source.step for own in sources.values() for source in own}
    found: dict[int, Case] = {}
    if step is not None:
        asked = [case for mode in Mode for case in recorded.cases(tx, "flagged", mode, step=step)]
        if not asked:
            raise InputError(
                f"Step {step} is not a flagged step whose content is still kept, or its run had guidelines."
            )
        found[step], agent = asked[0], asked[0].step.agent
    for mode in Mode:
        for case in recorded.cases(tx, "flagged", mode, agent=agent):
            if case.step.id not in used:
                found.setdefault(case.step.id, case)
    covering = [
        ((guideline.service, guideline.agent, source.site), source.task)
        for guideline in known
        if guideline.status in (Status.PENDING, Status.APPROVED) and step is None
        for source in sources[guideline.id]
    ]
    return list(found.values()), covering


async def _grouped(
    found: Sequence[Case], covering: Sequence[tuple[object, str]], matching: Matcher
) -> list[list[Case]]:
    """A group's steps are at one site, in related tasks, and torn over some of the same tools."""
    texts = [case.task.text for case in found]
    related = await matching.similarities(texts, texts) >= matching.threshold
    covered = await matching.similarities(texts, [task for _, task in covering]) >= matching.threshold
    groups: dict[int, list[Case]] = {}
    for index, case in enumerate(found):
        if any(
            near and place == case.place for near, (place, _) in zip(covered[index], covering, strict=True)
        ):
            continue
        seeds = (
            seed
            for seed, (first, *_) in groups.items()
            if (first.place, first.mode) == (case.place, case.mode)
            and (related[index, seed] or first.task.is_same(case.task))
            and first.choices & case.choices
        )
        groups.setdefault(next(seeds, index), []).append(case)
    return list(groups.values())


def _examples(tx: Transaction, group: Sequence[Case]) -> list[Example]:
    """At most half of the tasks are shown, so that verification has others to try."""
    tasks = recorded.in_turn(recorded.one_per_task(group), key=lambda case: case.outcome)
    return [
        Example(case, request, recorded.precedents(tx, case, group))
        for case in tasks[: min(MOST_EXAMPLES, max(1, len(tasks) // 2))]
        if (request := recorded.request_of(tx, case))
    ]


def _quotations(tx: Transaction, groups: Sequence[Sequence[Case]], most: int) -> tuple[list[Quotation], int]:
    """Those of the first groups that have one, and how many were passed over."""
    found, unproven = [], 0
    for group in groups:
        if quotation := quote(tx, group):
            found.append(quotation)
        unproven += not quotation
        if len(found) == most:
            break
    return found, unproven


def _keep(tx: Transaction, job: Assignment | Quotation, wording: Wording) -> Generated:
    tx.lock(LOCK)
    cases, known = [example.case for example in job.examples], guidelines.listed(tx)
    first, steps = cases[0], tuple(case.step.id for case in cases)
    if len(runs_by_step(tx, wording.quoted)) < len(wording.quoted):
        return Generated(Result.EMPTY, steps, advice="A run that it quotes has just been deleted.")
    new = Guideline(wording, first.step.service, first.step.agent, mode=first.mode, support=job.support)
    duplicate = duplicate_of(new, known)
    kept = duplicate or guidelines.add(tx, new)
    if duplicate:
        guidelines.add_support(tx, duplicate.id, job.support)
    # A run that was deleted while the model wrote must not come back as a source.
    runs = runs_by_step(tx, steps)
    guidelines.add_sources(
        tx,
        (
            Source(
                guideline=kept.id,
                step=c.step.id,
                run=runs[c.step.id],
                site=c.step.site,
                task_id=c.task.id,
                task_digest=c.task.digest,
                task=c.task.text,
            )
            for c in cases
            if c.step.id in runs
        ),
    )
    kept = guidelines.get(tx, kept.id) or kept
    return Generated(Result.MERGED if duplicate else Result.WRITTEN, steps, kept, conflicts(kept, known))
