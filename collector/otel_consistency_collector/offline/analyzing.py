"""`analyze`: from a plan to score cards."""

from collections import Counter
from collections.abc import Mapping

from ..budget import Budget, Cost, MemoryBucket
from ..judge import Judge
from ..model import InputError, Json, Mode, Skip, Unavailable
from ..model.recorded import Run, Step
from ..replay import Replayer, routing
from ..reports.analysis.as_json import analysis_json
from ..reports.analysis.as_text import analysis_lines
from ..reports.analysis.results import LEFT_UNDONE, Findings, ScoreCard, StepResult
from ..reports.terminal import counted
from ..settings import Settings
from .journal import Journal
from .plan import Forecast, Place, Plan
from .progress import Progress
from .replaying import Replaying, Scored

RESUME = "Run the same command again to resume."


class Analysis(Findings):
    """What `analyze` returns: its findings, which print themselves."""

    def to_json(self) -> Json:
        return analysis_json(self)

    def __str__(self) -> str:
        return "\n".join(analysis_lines(self))


async def analyze_plan(
    plan: Plan, settings: Settings, progress: Progress, *, token_limit: int | None, fresh: bool
) -> Analysis:
    """Raises InputError with no endpoint, and Unavailable where one fails. What was paid for is then kept."""
    async with Replayer(settings) as replayer:
        if not replayer.endpoints:
            raise InputError(
                "There is no endpoint to replay to. Give `--provider` or `--replay-url`, or try `--dry-run`."
            )
        routes = [(job, to) for job in plan.jobs if (to := replayer.route(job.service, job.request))]
        lost = (job.request for job in plan.jobs if not replayer.route(job.service, job.request))
        for advice, count in Counter(map(routing.advice, lost)).most_common():
            progress.notice(f"No endpoint takes {counted(count, 'replay')}. {advice}")
        budget, judge = Budget(MemoryBucket(token_limit)), Judge(settings, replayer=replayer)
        journal, finished = Journal(plan.digest(), progress.notice, fresh=fresh), False
        try:
            replaying = Replaying(routes, settings, replayer, judge, budget, journal, progress)
            forecast, resumed = plan.forecast(replaying.unpaid), len(routes) - len(replaying.unpaid)
            _announce(progress, forecast, resumed, token_limit)
            await replaying.run()
            # An attempt that adds nothing ends it too, or one hopeless step would freeze all the others.
            left_undone = any(result in LEFT_UNDONE for result in replaying.results.values())
            finished = not (left_undone and replaying.replays)
        except Unavailable as error:
            raise Unavailable(f"{error} {RESUME}" if resumed or replaying.replays else error) from None
        finally:
            journal.close(finished=finished)
            await judge.close()
    results = {job.place: Skip.NO_ENDPOINT for job in plan.jobs} | plan.skips | replaying.results
    runs = enumerate(plan.recording.runs)
    return Analysis(
        runs=tuple(_card(index, run, plan.mode, results, settings) for index, run in runs if run.steps),
        mode=plan.mode,
        expected=forecast.cost,
        spent=Cost.of(budget.spent_by_model.items(), settings, replays=replaying.replays),
        resumed=resumed,
        recording=plan.recording,
        settings=settings,
        judging=tuple(judge.summary()),
    )


def _announce(progress: Progress, forecast: Forecast, resumed: int, token_limit: int | None) -> None:
    if resumed:
        progress.notice(f"Resuming after {counted(resumed, 'replay')}. To start again, add `--fresh`.")
    for line in str(forecast).splitlines():
        progress.notice(line)
    if token_limit is not None and forecast.cost.tokens > token_limit:
        progress.notice(
            f"That is over the limit of {counted(token_limit, 'token')}: some steps will be left."
        )


def _card(
    index: int, run: Run, mode: Mode, results: Mapping[Place, Scored | Skip], settings: Settings
) -> ScoreCard:
    def steps(of_mode: Mode) -> tuple[StepResult, ...]:
        found = ((at, step, results.get((index, at, of_mode))) for at, step in enumerate(run.steps))
        return tuple(_result(at + 1, step, result, of_mode, settings) for at, step, result in found if result)

    stressed = steps(Mode.STRESS) if mode is Mode.FAITHFUL else ()
    stress = ScoreCard(run, Mode.STRESS, stressed) if stressed else None
    last_request = None
    if run.last_request and (result := results.get((index, len(run.steps), mode))):
        last_request = _result(len(run.steps) + 1, run.last_request, result, mode, settings)
    return ScoreCard(run, mode, steps(mode), stress, last_request)


def _result(number: int, step: Step, result: Scored | Skip, mode: Mode, settings: Settings) -> StepResult:
    recorded = number, step.site, step.request, step.live, step.fidelity, step.trace_id, step.span_id
    if isinstance(result, Skip):
        return StepResult(*recorded, skip=result, mode=mode)
    flagged = result.comparison.flagged(settings.flag_below)
    return StepResult(*recorded, result.candidates, result.comparison, flagged, mode=mode)
