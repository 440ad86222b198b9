"""Replays stored steps on another model or endpoint, and sets the candidates beside the stored ones."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from .. import providers
from ..budget import Budget
from ..estimate import change_between
from ..estimate.change_between import LEVEL, Difference
from ..estimate.change_summary import flip_rate
from ..judge import Judge
from ..model import Decision, InputError, Request, Skip, Unavailable, Upstream, Usage
from ..providers import directory, routes
from ..replay import Replayed, Replayer, Wait, WaitCause
from ..replay.endpoint import Endpoint
from ..replay.retry import INTERACTIVE
from ..store import Transaction
from ..store.queries.drift import latest_score_ids, scored_models
from ..store.tables import scores, steps
from ..store.tables.changes import Answer
from ..store.tables.scores import SCORES
from ..store.tables.steps import STEPS, Step
from .offers import identity

_AT_ONCE = 8
_LOOKED_AT = 20  # Stored steps for each one wanted, since many may be the same request.


@dataclass(frozen=True, slots=True)
class Selection:
    """An empty text selects all."""

    model: str
    service: str
    agent: str
    steps: int


@dataclass(frozen=True, slots=True)
class Case:
    step: Step
    request: Request  # For the new model.
    endpoint: Endpoint
    stored: list[Decision]


@dataclass(frozen=True, slots=True)
class Compared:
    step: Step
    answers: list[Answer]
    flip_before: float
    flip_after: float
    p_value: float

    @property
    def changed(self) -> bool:
        return self.p_value <= LEVEL


@dataclass(frozen=True, slots=True)
class Migration:
    compared: list[Compared]
    skipped: Counter[Skip]
    spent: Usage

    @property
    def flip_before(self) -> float:
        return fmean(each.flip_before for each in self.compared)

    @property
    def flip_after(self) -> float:
        return fmean(each.flip_after for each in self.compared)

    @property
    def flip_difference(self) -> Difference | None:
        rises = [(each.step.run, each.flip_after - each.flip_before) for each in self.compared]
        return change_between.flip_difference(rises)


def plan(tx: Transaction, replayer: Replayer, chosen: Selection, model: str, endpoint: str) -> list[Case]:
    """The latest distinct requests, whatever they scored: the unstable alone would flatter the new model."""
    filters = {"model": chosen.model, "service": chosen.service, "agent": chosen.agent}
    models = scored_models(tx, **filters)
    if len(models) > 1:
        raise InputError(f"The stored steps are of several models. Give --from-model, as one of {models!r}.")
    cases: dict[bytes, Case] = {}
    for id in latest_score_ids(tx, **filters, limit=chosen.steps * _LOOKED_AT):
        score = SCORES.get(tx, id)
        step = STEPS.get(tx, score.step) if score else None
        if (
            score
            and step
            and (content := steps.content(tx, step))
            and (split := scores.load_candidates(tx, score))
        ):
            request = _with_model(content.request, model, replayer, step.service)
            target = _target(replayer, endpoint, step.service, request)
            cases.setdefault(identity(request), Case(step, request, target, split[0]))
        if len(cases) == chosen.steps:
            break
    if not cases:
        raise InputError(
            "No scored step with its content is stored. Let `serve` score some, "
            "and check --from-model, --service and --agent."
        )
    return list(cases.values())


def _with_model(request: Request, model: str, replayer: Replayer, service: str) -> Request:
    """Whoever names another model asks for that model's endpoint, whichever provider the step went to."""
    if not model:
        return request
    upstream = request.upstream
    route = "" if routes.read(upstream.route).deployment else upstream.route  # It stood for the old model.
    changed = replace(request, body={**request.body, "model": model}, upstream=replace(upstream, route=route))
    stays = directory.maker_of(model) == directory.maker_of(request.model) and replayer.route(
        service, changed
    )
    return changed if stays else replace(changed, upstream=Upstream())


def _target(replayer: Replayer, name: str, service: str, request: Request) -> Endpoint:
    if name and replayer.endpoint(name) is None:
        names = [endpoint.name for endpoint in replayer.endpoints]
        raise InputError(f"--to-endpoint: the settings have no endpoint {name!r}. They have {names!r}.")
    endpoint = replayer.endpoint(name) if name else replayer.route(service, request)
    if endpoint is None or not endpoint.can_replay(service, request):
        raise InputError(
            f"No such endpoint takes {request.api} requests of service {service!r} for {request.model!r}. "
            "Give --replay-url, or list one under `endpoints` in --config. APIs are not translated."
        )
    return endpoint


def expected_usage(replayer: Replayer, cases: Sequence[Case], k: int) -> Usage:
    each = (replayer.expected_usage(c.request, k=k, output_tokens=c.step.output_tokens) for c in cases)
    return sum(each, Usage())


async def migrate(
    cases: Sequence[Case], *, k: int, replayer: Replayer, judge: Judge, budget: Budget
) -> Migration:
    """Replay the cases and compare them with their stored candidates. Only the spend is stored."""
    results: dict[int, Compared | Skip] = {}
    remaining, outages = iter(cases), list[Wait]()

    async def work() -> None:
        for case in remaining:
            # Once the endpoint has failed for good, what is paid for is still shown.
            result = outages[0] if outages else await _replay(replayer, case, k, budget)
            if isinstance(result, Wait):
                outages.append(result)
                result = Skip.REPLAY_FAILED
            results[case.step.id] = (
                result if isinstance(result, Skip) else await _compare(judge, case, result, budget)
            )

    await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
    ordered = [results[case.step.id] for case in cases]
    compared = [result for result in ordered if isinstance(result, Compared)]
    if outages and not compared:
        raise Unavailable(f"Nothing could be replayed. {outages[0].cause.advice}")
    return Migration(
        compared, Counter(result for result in ordered if isinstance(result, Skip)), budget.spent
    )


async def _replay(replayer: Replayer, case: Case, k: int, budget: Budget) -> Replayed | Skip | Wait:
    result = await replayer.replay(
        case.endpoint,
        case.request,
        k=k,
        budget=budget,
        output_tokens=case.step.output_tokens,
        retry=INTERACTIVE,
    )
    if isinstance(result, Wait) and result.cause is WaitCause.BUDGET:
        return Skip.BUDGET
    if isinstance(result, Wait) and result.cause is WaitCause.SERVER_ERROR and budget.spent.total:
        return Skip.REPLAY_FAILED  # Others were answered, so the fault may be this step's alone.
    return result


async def _compare(judge: Judge, case: Case, replayed: Replayed, budget: Budget) -> Compared:
    pooled = [*case.stored, *replayed.candidates]
    groups = (await judge.compare(pooled, tools=providers.tools(case.request), budget=budget)).groups
    before, after = groups[: len(case.stored)], groups[len(case.stored) :]
    answers = [
        Answer(pooled[groups.index(group)], before.count(group), after.count(group)) for group in set(groups)
    ]
    answers.sort(key=lambda answer: (-answer.before, -answer.after))
    flips = flip_rate(before) or 0.0, flip_rate(after) or 0.0
    return Compared(case.step, answers, *flips, change_between.p_value(before, after))
