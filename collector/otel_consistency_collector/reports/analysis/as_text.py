"""An analysis as a person reads it."""

import io
from collections.abc import Iterator

from rich.console import Console

from ...model import Fidelity, Mode
from ..reliability_text import print_reliability
from ..terminal import aligned, counted, doubt, printable, ratio
from .results import Findings, ScoreCard, StepResult


def analysis_lines(analysis: Findings) -> Iterator[str]:
    for card in analysis.runs:
        yield from card_lines(card)
        yield ""
    yield from _reliability(analysis)
    yield from _summary(analysis)


def card_lines(card: ScoreCard) -> Iterator[str]:
    run = card.run
    outcome = {True: "succeeded", False: "failed", None: ""}[run.facts.outcome]
    facts = [run.service, run.agent, run.facts.task_id and f"task {run.facts.task_id}", outcome]
    about = ", ".join(printable(fact, 60) for fact in facts if fact)
    yield f"Run {printable(card.id, 120)}" + (f" ({about})" if about else "")
    for shown in (card, card.stress):
        if shown:
            yield f"  {shown.mode.capitalize()}: {verdict(shown)}"
            yield from (f"    {line}" for line in _table(shown))


def verdict(card: ScoreCard) -> str:
    weakest = card.weakest
    if weakest is None:
        return "no score, since no step was scored"
    text = f"score {ratio(card.score)}"
    if unscored := card.decisions - len(card.scored):
        text += f" with {counted(unscored, 'unscored step')} as 0 (at most {ratio(card.score_at_most)})"
    if last := card.last_request:
        text += f"; last request {f'skipped as {last.skip}' if last.skip else f'at {ratio(last.stability)}'}"
    if weakest.stability == 1:
        return f"{text}; no scored step split"
    site = printable(weakest.site, 60)
    return f"{text}; weakest is step {weakest.number}, {site}, at {ratio(weakest.stability)}"


def _table(card: ScoreCard) -> Iterator[str]:
    steps, cells = list(card.steps), list(map(_row, card.steps))
    if card.last_request:
        steps.append(card.last_request)
        cells.append(("last", *_row(card.last_request)[1:]))
    header, *rows = aligned([("Step", "Site", "Kind", "Stability", ""), *cells])
    yield header
    for step, row in zip(steps, rows, strict=True):
        yield row
        yield from (f"      {printable(difference)}" for difference in step.differences)
    for reason, advice in {step.skip: step.advice for step in steps if step.skip}.items():
        yield f"{reason}: {advice}"


def _row(step: StepResult) -> tuple[str, ...]:
    notes = [
        "FLAGGED" * step.flagged,
        "diverged" * bool(step.diverged),
        doubt(step.stability_range),
        f"skipped: {step.skip}" * bool(step.skip),
    ]
    kind = step.comparison.kind.value if step.comparison else "-"
    site = printable(step.site, 40) or "-"
    return str(step.number), site, kind, ratio(step.stability), ", ".join(filter(None, notes))


def _reliability(analysis: Findings) -> Iterator[str]:
    if len(analysis.recording.runs) < 2:  # Of one run, its card says it all.
        return
    for owner, report in analysis.reliability_by_agent.items():
        if len(analysis.reliability_by_agent) > 1:
            yield f"Agent {', '.join(printable(name, 60) for name in owner if name) or 'without a name'}"
        page = io.StringIO()
        console = Console(file=page, width=110, color_system=None, force_jupyter=False)
        print_reliability(report, console, replays=analysis.mode is Mode.FAITHFUL)
        yield page.getvalue()


def _summary(analysis: Findings) -> Iterator[str]:
    yield f"{counted(len(analysis.runs), 'run')}, with {analysis.settings.k} candidates for each step."
    stressed = [card.stress for card in analysis.runs if card.stress]
    for mode, cards in ((analysis.mode, analysis.runs), (Mode.STRESS, stressed)):
        if steps := [step for card in cards for step in card.steps]:
            skipped = sum(step.skip is not None for step in steps)
            flagged = sum(step.flagged for step in steps)
            counts = (
                f"{counted(len(steps) - skipped, 'step')} scored, {flagged:,} flagged, {skipped:,} skipped"
            )
            yield f"{mode.capitalize()}: {counts}."
    if unsure := sum(bool(doubt(step.stability_range)) for step in analysis.steps):
        yield f"With unsure pairs, so that stability is an estimate: {counted(unsure, 'step')}."
    yield from analysis.judging
    if inexact := sum(step.fidelity is not Fidelity.EXACT for step in analysis.steps if step.comparison):
        yield f"Rebuilt or redacted, and so not exactly as the agent sent it: {counted(inexact, 'request')}."
    faithful = [step for step in analysis.steps if step.live and analysis.mode is Mode.FAITHFUL]
    if unmatched := sum(step.comparison.live_matches == 0 for step in faithful if step.comparison):
        # Stability can't show this: a wrong model or prompt may answer steadily, and never as recorded.
        yield (
            f"No candidate made the recorded decision at {counted(unmatched, 'step')}. That lowers same "
            "decisions and strict Pass^k. If it is common, check the model, prompt and tools."
        )
    resumed = f" Resumed: {counted(analysis.resumed, 'replay')}, paid for earlier." * bool(analysis.resumed)
    yield f"Spent {analysis.spent}.{resumed}"
