"""An analysis, as the inspector's views."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from ...model import Mode, can_diverge
from ...reports.analysis.results import Findings, ScoreCard, StepResult
from ...reports.terminal import counted
from ...store.queries.browsing import ScoreSums
from ...store.tables.steps import State
from ..views.content import MOST_TURNS, answers, context_of
from ..views.overview import WORST_STEPS, Coverage, Overview, Skipped, agents_of, sites_of, totals_of
from ..views.paging import Paging
from ..views.reliability import AgentReport, ReliabilityView, in_order
from ..views.runs import RunDetail, RunRow
from ..views.steps import Position, Split, StepDetail, StepRow, replay_of, sizes_of

# Each step repeats its run's history, so a file with all of every context would be many times the input.
_TURNS_OF_A_STEADY_STEP = 2


@dataclass(frozen=True, slots=True)
class Views:
    """Runs and steps are numbered from 1, through the whole analysis."""

    runs: list[RunDetail]
    steps: list[StepDetail]


def views_of(analysis: Findings) -> Views:
    views, ids = Views([], []), count(1)
    for number, card in enumerate(analysis.runs, 1):
        stressed = {step.number: step for step in card.stress.steps} if card.stress else {}
        details = []
        for step in card.steps:
            results = {card.mode: step} | ({Mode.STRESS: s} if (s := stressed.get(step.number)) else {})
            details.append(_step(next(ids), number, card, step, results))
        rows = [detail.step for detail in details]
        views.runs.append(RunDetail(_run(number, card, rows), rows, 1, Paging()))
        views.steps.extend(details)
    return views


def split_in(row: StepRow, mode: Mode) -> Split | None:
    return row.faithful if mode is Mode.FAITHFUL else row.stress


def worst_first(views: Views, mode: Mode) -> list[tuple[StepRow, Split]]:
    scored = [(each.step, split) for each in views.steps if (split := split_in(each.step, mode))]
    return sorted(scored, key=lambda each: each[1].stability)


def reliability_of(analysis: Findings) -> ReliabilityView:
    agents = (AgentReport(*owner, report) for owner, report in analysis.reliability_by_agent.items())
    return ReliabilityView(None, None, in_order(agents), Paging())


def overview_of(analysis: Findings, views: Views, mode: Mode) -> Overview:
    scored = worst_first(views, mode)
    sums = [_sums(views.steps[row.id - 1], mode, split) for row, split in scored]
    cards = [card for main in analysis.runs for card in (main, main.stress) if card and card.mode is mode]
    steps = [step for card in cards for step in card.steps]
    skips = Counter((step.skip, step.advice) for step in steps if step.skip)
    reports = reliability_of(analysis) if mode is Mode.FAITHFUL else None
    return Overview(
        as_of=None,
        totals=totals_of(sums),
        sites=sites_of(sums),
        paging=Paging(),
        worst=[row for row, split in scored if split.flagged][:WORST_STEPS],
        trend=None,
        reliability=reports,
        agents=agents_of(sums, reports.agents if reports else ()),
        coverage=Coverage(
            len(steps), [Skipped(skip, n, advice) for (skip, advice), n in skips.most_common()]
        ),
        watches=[],
        judges=[],
        advice=list(_caveats(analysis)),
        choices={},
    )


def _sums(detail: StepDetail, mode: Mode, split: Split) -> ScoreSums:
    row = detail.step
    exact = can_diverge(mode, detail.fidelity) and detail.live is not None
    place = row.service, row.agent, row.model, row.site
    doubt = 1, split.sure_flips or 0, split.unsure or 0
    return ScoreSums(*place, mode, 0, 1, split.flagged, split.diverged, exact, split.stability, *doubt)


def _caveats(analysis: Findings) -> Iterator[str]:
    if problems := analysis.problems:
        yield f"{counted(len(problems), 'record')} could not be read. The first: {problems[0]}"
    if not analysis.complete:
        yield "The token limit or failed replays left steps unscored."
    yield from analysis.judging
    yield from analysis.recording.notices


def _split(step: StepResult | None) -> Split | None:
    if step is None or step.comparison is None or step.stability is None:
        return None
    return Split(
        stability=step.stability,
        flagged=step.flagged,
        diverged=bool(step.diverged),
        sizes=sizes_of(step.comparison.groups),
        differences=[*step.differences],
        sure_flips=step.comparison.sure_flip_rate,
        unsure=step.comparison.unsure_share,
        judge=step.comparison.judge,
    )


def _step(
    id: int, run: int, card: ScoreCard, step: StepResult, results: dict[Mode, StepResult]
) -> StepDetail:
    splits = {mode: _split(results.get(mode)) for mode in Mode}
    replays = [
        replay_of(mode, split, result.candidates, result.comparison, step.live)
        for mode, result in results.items()
        if result.comparison and (split := splits[mode])
    ]
    notable = any(replay.split.flagged or replay.split.diverged for replay in replays)
    request, last = step.request, len(card.steps)
    agent = card.run.steps[step.number - 1].agent or card.run.agent
    return StepDetail(
        step=StepRow(
            *(id, run, card.run.service, agent, request.model if request else "", step.site, None),
            State.SKIPPED if step.skip else State.SCORED,
            step.skip,
            splits[Mode.FAITHFUL],
            splits[Mode.STRESS],
        ),
        position=Position(
            run_name=card.id,
            outcome=card.run.facts.outcome,
            number=step.number,
            of=last,
            previous=id - 1 if step.number > 1 else None,
            next=id + 1 if step.number < last else None,
        ),
        trace_id=step.trace_id,
        span_id=step.span_id,
        fidelity=step.fidelity or "",
        advice=step.advice,
        expired=False,
        context=context_of(request, MOST_TURNS if notable else _TURNS_OF_A_STEADY_STEP) if request else None,
        live=answers([step.live])[0] if step.live else None,
        replays=replays,
    )


def _run(id: int, card: ScoreCard, steps: Sequence[StepRow]) -> RunRow:
    splits = [step.faithful for step in steps if step.faithful]
    return RunRow(
        id=id,
        name=card.id,
        service=card.run.service,
        agent=card.run.agent,
        version="",
        task=card.run.facts.task_id,
        outcome=card.run.facts.outcome,
        started=None,
        sampled=True,
        steps=len(steps),
        scored=len(splits),
        flagged=sum(split.flagged for split in splits),
        lowest_stability=min((split.stability for split in splits), default=None),
    )
