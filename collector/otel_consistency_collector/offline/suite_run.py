"""`suite run`: a suite from a file, on a budget of its own."""

from ..budget import Budget, MemoryBucket
from ..judge import Judge
from ..model import InputError, Mode, Skip
from ..replay import Replayer
from ..reports.terminal import counted
from ..settings import ReplaySettings, Settings
from ..suites import Fix, Gate, Suite, SuiteResult, Trial
from .progress import Progress

_RESERVING = (
    "A replay first reserves the most that it could take, which is a prompt and an output cap k times."
)
_ADVICE = {
    Skip.BUDGET: f"Too little of the token limit was left. {_RESERVING} Raise `--token-limit`.",
    Skip.TOO_COSTLY: f"One replay could cost more than the token limit. {_RESERVING} Raise `--token-limit`.",
}


def unsent_trial(suite: Suite, fix: Fix, mode: Mode, settings: Settings) -> Trial:
    """A trial for its forecast. It has no endpoint, so it needs no key."""
    return Trial(suite, fix, mode, settings=settings, replayer=Replayer(ReplaySettings.model_validate({})))


def forecast_lines(trial: Trial) -> list[str]:
    lines = [f"{trial} Expected cost: {trial.cost}."]
    if judging := trial.cost.tokens - trial.cost_unjudged.tokens:
        lines.append(
            f"Of that, {counted(judging, 'token')} are for the judge, which is asked only about unsure pairs."
        )
    if trial.cost_without_n != trial.cost:
        lines.append(f"If the endpoint does not honour `n`: {trial.cost_without_n}.")
    return [*lines, *trial.notices]


async def run_cases(
    suite: Suite,
    fix: Fix,
    gate: Gate,
    mode: Mode,
    settings: Settings,
    progress: Progress,
    *,
    token_limit: int | None,
) -> SuiteResult:
    """Raises InputError with no endpoint."""
    async with Replayer(settings) as replayer:
        if not replayer.endpoints:
            raise InputError(
                "There is no endpoint to replay to. Give `--provider` or `--replay-url`, or try `--dry-run`."
            )
        trial = Trial(suite, fix, mode, settings=settings, replayer=replayer)
        for line in forecast_lines(trial):
            progress.notice(line)
        if token_limit is not None and trial.cost.tokens > token_limit:
            progress.notice(
                f"That is over the limit of {counted(token_limit, 'token')}: some cases will be left."
            )
        judge, budget = Judge(settings, replayer=replayer), Budget(MemoryBucket(token_limit))
        try:
            return await trial.run(
                gate, judge=judge, budget=budget, on_progress=progress.follow, advice=_ADVICE
            )
        finally:
            await judge.close()
