"""`otel-consistency compare`"""

import asyncio
import sys
from collections.abc import Iterator
from dataclasses import asdict

import click

from ..budget import Budget
from ..drift import model_comparison
from ..drift.model_comparison import Compared, Migration, Selection
from ..estimate.change_between import LEVEL
from ..model import InputError, Json
from ..offline.progress import Progress
from ..reports.terminal import counted, ratio
from ..service.components import open_components
from ..settings import BudgetSettings, CompareSettings, ReplaySettings, Settings, StoreSettings
from .changes_answers import answer_lines, answers_json, place
from .options import json_option, with_settings
from .output import ExitStatus, print_json, print_text, say


@click.command("compare")
@click.option("--to-model", "--model", default="", help="The model to try.  [default: the one recorded]")
@click.option(
    "--to-endpoint", "--endpoint", default="", metavar="NAME", help="The endpoint to try, from the settings."
)
@click.option("--from-model", default="", help="Take this model's steps, where the store has several.")
@click.option("--service", default="", help="Take this service's steps.")
@click.option("--agent", default="", help="Take this agent's steps.")
@click.option(
    "--steps",
    type=click.IntRange(1, 10_000),
    default=100,
    show_default=True,
    metavar="N",
    help="The most steps to replay, latest first.",
)
@click.option("--dry-run", is_flag=True, help="Say what it would cost, and send nothing.")
@json_option
@with_settings(StoreSettings, ReplaySettings, BudgetSettings, CompareSettings)
def command(
    settings: Settings,
    to_model: str,
    to_endpoint: str,
    from_model: str,
    service: str,
    agent: str,
    steps: int,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Replay stored steps on another model or endpoint, and show which decisions change.

    It draws on the store's token budget, which it shares with `serve`. Stored scores
    stay as they are.

    Exit status: 0 success, 2 nothing compared or an error, 4 some steps were left out.
    """
    chosen = Selection(from_model, service, agent, steps)
    head, result = asyncio.run(_run(settings, chosen, to_model, to_endpoint, dry_run))
    if result is None:
        print_json([head] if as_json else [])
        return
    for reason, count in result.skipped.items():
        say(f"{counted(count, 'step')} left out, {reason}: {reason.advice}")
    if not result.compared:
        raise InputError("No step could be compared.")
    if as_json:
        print_json([head | _json(result) | {"spent": result.spent.to_json()}])
    else:
        print_text("\n".join([*_lines(result), f"Spent {result.spent}."]))
    sys.exit(ExitStatus.INCOMPLETE if result.skipped else ExitStatus.SUCCESS)


async def _run(
    settings: Settings, chosen: Selection, model: str, endpoint: str, dry_run: bool
) -> tuple[Json, Migration | None]:
    async with open_components(settings) as components:
        replayer, bucket = components.replayer, components.bucket("compare")
        cases = await components.store.reading(model_comparison.plan, replayer, chosen, model, endpoint)
        old, new = cases[0].step.model, cases[0].request.model
        endpoints = sorted({case.endpoint.name for case in cases})
        cost = model_comparison.expected_cost(cases, replayer=replayer, settings=settings)
        level = await bucket.available()
        say(f"Steps of {old} on {new}, at endpoint {', '.join(endpoints)}: about {cost}.")
        say(f"The budget holds {counted(max(0, int(level)), 'token')}.")
        if settings.k < 4:
            say("With so few candidates no single step can show a change beyond chance. Give --k 5 or more.")
        head = {"from_model": old, "to_model": new, "endpoints": endpoints, "expected": cost.to_json()}
        if dry_run:
            return head, None
        with Progress(sys.stderr) as progress:
            return head, await model_comparison.migrate(
                cases,
                settings=settings,
                replayer=replayer,
                judge=components.judge,
                budget=Budget(bucket),
                on_progress=progress.follow,
            )


def _json(result: Migration) -> Json:
    difference = result.flip_difference
    return {
        "compared": len(result.compared),
        "changed": sum(each.changed for each in result.compared),
        "skipped": dict(result.skipped),
        "flip_before": result.flip_before,
        "flip_after": result.flip_after,
        "flip_difference": difference and asdict(difference),
        "steps": [*map(_step_json, result.compared)],
    }


def _step_json(each: Compared) -> Json:
    step = each.step
    return {
        "step": step.id,
        "trace_id": step.trace.hex(),
        "service": step.service,
        "agent": step.agent,
        "site": step.site,
        "changed": each.changed,
        "p_value": each.p_value,
        "flip_before": each.flip_before,
        "flip_after": each.flip_after,
        "answers": answers_json(each.answers),
    }


def _lines(result: Migration) -> Iterator[str]:
    changed = sorted((each for each in result.compared if each.changed), key=lambda each: each.p_value)
    for each in changed:
        step = each.step
        yield f"Step {step.id}: {place(step.service, step.agent, step.site)}"
        yield from answer_lines(each.answers)
        yield ""
    # A step whose candidates all agree can't be named, so only the others add to what chance gives.
    by_chance = LEVEL * sum(len(each.answers) > 1 for each in result.compared)
    yield (
        f"{len(changed)} of {counted(len(result.compared), 'decision')} changed beyond their own noise. "
        f"Chance alone would give at most {by_chance:.1f} on average."
    )
    yield f"Flip rate: {ratio(result.flip_before)} before, {ratio(result.flip_after)} after."
    yield _verdict(result)


def _verdict(result: Migration) -> str:
    if (rise := result.flip_difference) is None:
        return "An interval needs steps of two runs or more."
    verdict = "It flips more" if rise.low > 0 else "It flips less" if rise.high < 0 else "No clear difference"
    return f"{verdict}: {rise.value:+.2f} (95% interval {rise.low:+.2f} to {rise.high:+.2f})."
