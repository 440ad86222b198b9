"""Lists of steps, and one step with its candidates."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...model import Comparison, Decision, Json, Kind, Mode, Skip
from ...store import Transaction
from ...store.queries import browsing
from ...store.tables import scores, steps
from ...store.tables.runs import RUNS
from ...store.tables.scores import Score
from ...store.tables.steps import STEPS, State, Step
from ..context import ViewContext
from ..queries import WINDOWS, ById, NotFound, StepsQuery
from ..skips import SkipAdvice
from .absence import unmatched
from .content import Answer, CandidateGroup, Context, answers, context_of, grouped
from .feedback import StepFeedback, feedback_on
from .paging import Paging, first_of, stretch

PAGE_SIZE = 50


@dataclass(frozen=True, slots=True)
class Split:
    """How a step's candidates fell, in one mode."""

    stability: float
    flagged: bool
    diverged: bool
    sizes: list[int]  # Candidates in each group, largest first.
    differences: list[str]  # Empty once the candidates have expired.
    sure_flips: float | None  # Shares of the pairs. None for a score from a release that kept no doubt.
    unsure: float | None
    judge: str | None  # The model that settled some pairs, if one did.


@dataclass(frozen=True, slots=True)
class StepRow:
    id: int
    run: int
    service: str
    agent: str
    model: str
    site: str
    started: float | None  # By the agent's clock.
    state: State
    skip: Skip | None
    faithful: Split | None
    stress: Split | None


@dataclass(frozen=True, slots=True)
class StepList:
    """Each row has the split of the mode that was asked for, and not of the other."""

    steps: list[StepRow]
    paging: Paging
    absence: str = ""  # Why it is empty, where the filters are to blame.


@dataclass(frozen=True, slots=True)
class Replay:
    mode: Mode
    split: Split
    kind: Kind | None
    groups: list[CandidateGroup]  # Empty once the candidates have expired.
    stray: Answer | None  # The live decision, where it is in no group.
    at: float | None = None
    endpoint: str = ""
    served_model: str = ""
    fingerprint: str = ""


@dataclass(frozen=True, slots=True)
class Position:
    """Of a step in its run."""

    run_name: str
    outcome: bool | None
    number: int
    of: int
    previous: int | None
    next: int | None


@dataclass(frozen=True, slots=True)
class StepDetail:
    step: StepRow
    position: Position
    trace_id: str
    span_id: str
    fidelity: str
    advice: str  # Why it was skipped, and what to do.
    expired: bool  # Its prompt and answers were stored, and are gone.
    context: Context | None
    live: Answer | None
    replays: list[Replay]
    feedback: StepFeedback | None = None


def sizes_of(groups: Iterable[object]) -> list[int]:
    return sorted(Counter(groups).values(), reverse=True)


def replay_of(
    mode: Mode, split: Split, candidates: Sequence[Decision], comparison: Comparison, live: Decision | None
) -> Replay:
    return Replay(mode, split, comparison.kind, *grouped(candidates, comparison, live))


def rows_of(tx: Transaction, found: Sequence[Step]) -> list[StepRow]:
    scored = browsing.scores_of(tx, [step.id for step in found])
    return [_row(tx, step, *(scored.get((step.id, mode.value)) for mode in Mode)) for step in found]


def worst(tx: Transaction, query: StepsQuery, size: int = PAGE_SIZE) -> StepList:
    since = tx.now - WINDOWS[query.window]
    found = browsing.worst_steps(tx, query.names, query.mode, query.show, since, **stretch(query.page, size))
    shown, paging = first_of(found, query.page, size)
    return StepList([_row(tx, step, score) for step, score in shown], paging)


async def step_list(context: ViewContext, query: StepsQuery) -> StepList:
    if absence := await context.store.reading(unmatched, query.names):
        return StepList([], Paging(query.page), absence)
    return await context.store.reading(worst, query)


async def step_detail(context: ViewContext, query: ById) -> StepDetail:
    return await context.store.reading(_detail, query.id, context.skips)


async def step_request(context: ViewContext, query: ById) -> Json:
    content = await context.store.reading(lambda tx: steps.content(tx, find(tx, query.id)))
    if content is None:
        raise NotFound(f"The request of step {query.id} has expired, or was never captured.")
    return content.request.body


def find(tx: Transaction, id: int) -> Step:
    if (step := STEPS.get(tx, id)) is None:
        raise NotFound(f"There is no step {id}. It may have expired, or its run may have been deleted.")
    return step


def _row(tx: Transaction, step: Step, *scored: Score | None) -> StepRow:
    splits = {score.mode: _split(tx, score) for score in scored if score}
    return StepRow(
        id=step.id,
        run=step.run,
        service=step.service,
        agent=step.agent,
        model=step.model,
        site=step.site,
        started=step.started,
        state=State(step.state),
        skip=Skip(step.skip) if step.skip else None,
        faithful=splits.get(Mode.FAITHFUL),
        stress=splits.get(Mode.STRESS),
    )


def _split(tx: Transaction, score: Score) -> Split:
    stored = scores.load_candidates(tx, score) if score.stability < 1 else None
    differences = list(stored[1].differences) if stored else []
    return Split(
        stability=score.stability,
        flagged=bool(score.flagged),
        diverged=bool(score.diverged),
        sizes=sizes_of(score.classes.split()),
        differences=differences,
        sure_flips=score.sure_flips,
        unsure=score.unsure,
        judge=score.judge,
    )


def _detail(tx: Transaction, id: int, skips: SkipAdvice) -> StepDetail:
    step = find(tx, id)
    content, live = steps.content(tx, step), steps.live_decision(step)
    scored = sorted(browsing.scores_of(tx, [id]).values(), key=lambda score: score.mode)
    row = _row(tx, step, *scored)
    return StepDetail(
        step=row,
        position=_position(tx, step),
        trace_id=step.trace.hex(),
        span_id=step.span.hex(),
        fidelity=step.fidelity,
        advice=skips.of(row.skip, is_recent=step.arrived >= skips.started) if row.skip else "",
        expired=content is None and (bool(scored) or row.skip is Skip.EXPIRED),
        context=context_of(content.request) if content else None,
        live=answers([live])[0] if live else None,
        replays=[_replay(tx, score, getattr(row, score.mode), live) for score in scored],
        feedback=feedback_on(tx, step),
    )


def _replay(tx: Transaction, score: Score, split: Split, live: Decision | None) -> Replay:
    stored = scores.load_candidates(tx, score)
    groups, stray = grouped(*stored, live) if stored else ([], None)
    served = score.at, score.endpoint, score.served_model, score.fingerprint
    return Replay(Mode(score.mode), split, stored[1].kind if stored else None, groups, stray, *served)


def _position(tx: Transaction, step: Step) -> Position:
    run, ids = RUNS.get(tx, step.run), browsing.step_ids_of_run(tx, step.run)
    at = ids.index(step.id)
    return Position(
        run_name=(run.name or run.conversation) if run else "",
        outcome=None if run is None or run.outcome is None else bool(run.outcome),
        number=at + 1,
        of=len(ids),
        previous=ids[at - 1] if at else None,
        next=ids[at + 1] if at + 1 < len(ids) else None,
    )
