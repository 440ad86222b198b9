"""Replays stored steps on another model or endpoint, and sets the candidates beside the stored ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from ..budget import Budget, Cost
from ..estimate import change_between
from ..estimate.change_between import LEVEL, Difference
from ..estimate.change_summary import flip_rate
from ..experiment import Design, Experiment, Grouped, OnAdvance, Treatment, forecast, with_model
from ..judge import Judge
from ..model import Decision, InputError, Request, Skip, Unavailable
from ..patterns import SameDecisions, same_decisions
from ..replay import Replayer
from ..replay.endpoint import Endpoint
from ..settings import Settings
from ..store import Transaction
from ..store.queries.drift import latest_score_ids, scored_models
from ..store.tables import scores, steps
from ..store.tables.changes import Answer
from ..store.tables.scores import SCORES
from ..store.tables.steps import STEPS, Step
from .offers import identity

_NEW = "new"  # The one arm that is drawn. The other is stored.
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
    same: SameDecisions  # The rules at its site.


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
    spent: Cost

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
            request = with_model(content.request, model, replayer, step.service)
            target = _target(replayer, endpoint, step.service, request)
            rules = same_decisions(tx, step.service, step.agent, step.site)
            cases.setdefault(identity(request), Case(step, request, target, split[0], rules))
        if len(cases) == chosen.steps:
            break
    if not cases:
        raise InputError(
            "No scored step with its content is stored. Let `serve` score some, "
            "and check --from-model, --service and --agent."
        )
    return list(cases.values())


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


def expected_cost(cases: Sequence[Case], *, replayer: Replayer, settings: Settings) -> Cost:
    design, answers = _design(cases), {case.step.id: case.stored[0] for case in cases}
    cost = forecast(design, _wanted(cases, settings), replayer=replayer, settings=settings, answers=answers)
    return replace(cost, replays=len(cases))


async def migrate(
    cases: Sequence[Case],
    *,
    settings: Settings,
    replayer: Replayer,
    judge: Judge,
    budget: Budget,
    on_progress: OnAdvance | None = None,
) -> Migration:
    """Replay the cases and compare them with their stored candidates. Only the spend is stored."""
    experiment = Experiment(
        _design(cases), settings=settings, replayer=replayer, budget=budget, on_progress=on_progress
    )
    await experiment.draw(_wanted(cases, settings))
    # Once the endpoint has failed for good, what is paid for is still shown.
    answered = {case.step.id: case for case in cases if len(experiment.drawn[case.step.id, _NEW]) > 1}
    if experiment.stopped_by and not answered:
        raise Unavailable(f"Nothing could be replayed. {experiment.stopped_by.cause}")
    grouped = await experiment.group(
        {id: case.stored for id, case in answered.items()},
        {id: case.same for id, case in answered.items()},
        judge,
    )
    return Migration(
        [_compared(case, grouped[id]) for id, case in answered.items()],
        Counter(failure.skip for (id, _), failure in experiment.failures.items() if id not in answered),
        replace(experiment.spent, replays=len(answered)),
    )


def _design(cases: Sequence[Case]) -> Design[int, str]:
    return {
        case.step.id: {_NEW: Treatment(case.request, case.endpoint, output_tokens=case.step.output_tokens)}
        for case in cases
    }


def _wanted(cases: Sequence[Case], settings: Settings) -> dict[tuple[int, str], int]:
    return {(case.step.id, _NEW): settings.k for case in cases}


def _compared(case: Case, grouped: Grouped[str]) -> Compared:
    before, after = grouped.comparison.groups[: len(case.stored)], grouped.classes(_NEW)
    answers = [
        Answer(grouped.example(group), before.count(group), after.count(group)) for group in {*before, *after}
    ]
    answers.sort(key=lambda answer: (-answer.before, -answer.after))
    flips = flip_rate(before) or 0.0, flip_rate(after) or 0.0
    return Compared(case.step, answers, *flips, change_between.p_value(before, after))
