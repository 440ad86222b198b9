"""Replays a suite's cases: as they were saved, and with the fix if there is one."""

import asyncio
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from .. import providers
from ..budget import Budget, Cost
from ..experiment import Experiment, Grouped, OnAdvance, Treatment, forecast
from ..judge import Judge
from ..model import InputError, Mode, Request, Skip
from ..providers import editing
from ..providers.turn import question
from ..replay import Replayer
from ..replay.outgoing import STRESS_TEMPERATURE
from ..reports.terminal import printable
from ..settings import Settings
from .case import Case, Suite
from .fix import Fix
from .omissions import omits
from .report import SuiteResult
from .results import Arm, CaseResult, Gate, Replays

# A skip's own advice is about telemetry, and a suite can't leave a case alone.
_CAUSES = {
    Skip.HOSTED_TOOL: "It has a tool that the provider would run, or one of an unknown `type`. "
    "A replay must have no side effects, so remove that tool or the case.",
    Skip.MALFORMED: "Its request is not in its API's shape. Compare it with the body that the agent sends.",
    Skip.CACHE_WARMUP: "Its request asks for no output, so it makes no decision. Remove the case.",
}


class Trial:
    """Building one spends nothing, and may take a moment. `experiment` describes the interface of `run`."""

    def __init__(self, suite: Suite, fix: Fix, mode: Mode, *, settings: Settings, replayer: Replayer) -> None:
        if mode is Mode.STRESS and fix.temperature is not None and fix.temperature < STRESS_TEMPERATURE:
            raise InputError(
                f"Stress replays are at {STRESS_TEMPERATURE} or more. Try that temperature without."
            )
        suite = replace(suite, cases=tuple(_routable(case, replayer) for case in suite.cases))
        self.suite, self.fix, self.mode = suite, fix, mode
        self._settings, self._replayer = settings, replayer
        self._arms = [*Arm] if fix.changes else [Arm.BEFORE]
        self._barred: dict[tuple[int, Arm], str] = {}  # Why a request is not sent.
        self._design = {place: dict(self._treatments(place, case)) for place, case in enumerate(suite.cases)}
        self._wanted = {(place, arm): settings.k for place, arms in self._design.items() for arm in arms}
        self.cost, self.cost_unjudged = self._forecast(), self._forecast(judged=False)
        self.cost_without_n = self._forecast(without_n=True)  # Where each candidate takes a request.

    def __str__(self) -> str:
        cases = len(self.suite.cases)
        arms = f" as saved, and {self._settings.k} with {', '.join(self.fix.changes)}" * bool(
            self.fix.changes
        )
        return f"{cases:,} case{'s' * (cases > 1)}, each replayed {self._settings.k} times{arms}."

    @property
    def notices(self) -> list[str]:
        """What may not be as its author meant."""
        cases, found = self.suite.cases, []
        prompts = {editing.system_prompt(case.request) for case in cases}
        if self.fix.system_prompt is not None and self.fix.edited_from is None and len(prompts) > 1:
            found.append(
                f"The cases have {len(prompts):,} different system prompts, and each is replaced whole. "
                "To keep what differs, give the one that it was edited from, as `--edited-from`."
            )
        both = [arms for arms in self._design.values() if len(arms) > 1]
        if both and all(arms[Arm.BEFORE].request == arms[Arm.AFTER].request for arms in both):
            found.append("The fix changes no request, so any difference between the arms is chance.")
        if blind := sum(case.expect is None for case in cases):
            found.append(f"{blind:,} of {len(cases):,} cases have no `expect`, and pass if steadily wrong.")
        for cause in dict.fromkeys(self._barred.values()):
            barred = {place for (place, _), each in self._barred.items() if each == cause}
            found.append(f"{len(barred):,} of {len(cases):,} cases can't be replayed. {cause}")
        return found

    async def run(
        self,
        gate: Gate,
        *,
        judge: Judge,
        budget: Budget,
        on_progress: OnAdvance | None = None,
        advice: Mapping[Skip, str] | None = None,
    ) -> SuiteResult:
        """A case that can't be replayed is in the result, with the cause, or the caller's `advice` on it."""
        cases = self.suite.cases
        experiment = Experiment(
            self._design,
            settings=self._settings,
            replayer=self._replayer,
            budget=budget,
            on_progress=on_progress,
        )
        await experiment.draw(self._wanted)
        errors = self._barred | {
            cell: (advice or {}).get(each.skip, each.cause) for cell, each in experiment.failures.items()
        }
        answered = {
            place: [*filter(None, [cases[place].expect])]
            for place, arm in self._wanted
            if (place, arm) not in errors
        }
        grouped = await experiment.group(answered, {place: cases[place].same for place in answered}, judge)
        results = (  # Lazily, for the thread.
            _result(case, grouped.get(place), {arm: errors.get((place, arm), "") for arm in self._arms})
            for place, case in enumerate(cases)
        )
        return SuiteResult(
            cases=await asyncio.to_thread(lambda: tuple(results)),
            gate=gate,
            changes=tuple(self.fix.changes),
            mode=self.mode,
            problems=self.suite.problems,
            notices=tuple(self.notices),
            judging=tuple(judge.summary()),
            expected=self.cost,
            spent=experiment.spent,
        )

    def _treatments(self, place: int, case: Case) -> Iterator[tuple[Arm, Treatment]]:
        for arm in self._arms:
            try:
                request = case.request if arm is Arm.BEFORE else self.fix.applied(case, self._replayer)
                self._check(case, request)
            except InputError as error:
                self._barred[place, arm] = str(error)
                continue
            endpoint = self._replayer.route(case.service, request)
            yield arm, Treatment(request, endpoint, self.mode, case.output_tokens)

    def _check(self, case: Case, request: Request) -> None:
        allowed = self._settings.allowed_fields
        is_chained = not case.is_history_safe and providers.unvouched_reply(request, allowed)
        if unsafe := providers.check(request, allowed) or (Skip.SERVER_STATE if is_chained else None):
            where = _unknown_fields(request, allowed) if unsafe is Skip.UNSAFE_FIELD else ""
            raise InputError(_CAUSES.get(unsafe, unsafe.advice) + f" Look at {where}." * bool(where))

    def _forecast(self, *, without_n: bool = False, judged: bool = True) -> Cost:
        answers = {place: self.suite.cases[place].expect for place, _ in self._wanted if judged}
        return forecast(
            self._design,
            self._wanted,
            replayer=self._replayer,
            settings=self._settings,
            answers=answers,
            without_n=without_n,
        )


def _routable(case: Case, replayer: Replayer) -> Case:
    """The case in the first of its APIs that an endpoint takes."""
    taken = (each for each in (case.request, *case.other_readings) if replayer.route(case.service, each))
    return replace(case, request=next(taken, case.request), other_readings=())


def _unknown_fields(request: Request, allowed: Collection[str]) -> str:
    history = providers.history_field(request.api)

    def is_unknown(name: str) -> bool:
        part = {own: value for own, value in request.body.items() if own in ("model", history, name)}
        return providers.check(request.with_body(part), allowed) is Skip.UNSAFE_FIELD

    found = [history] if is_unknown(history) else [*filter(is_unknown, request.body)]
    return ", ".join(f"`{printable(name, 40)}`" for name in found[:5])


def _classes(case: Case, grouped: Grouped[Arm]) -> list[int]:
    """The groups, but that an estimate does not make a reply right which leaves out the expected point."""
    classes, apart = [*grouped.comparison.groups], max(grouped.comparison.groups) + 1
    if case.expect and not case.steady:  # A steady case's is a sample of its replies, and makes no point.
        asked = question(providers.turns(case.request))
        for first, place in grouped.comparison.unsure_pairs:
            if (
                not first
                and classes[place] == classes[0]
                and omits(grouped.decisions[place], case.expect, asked)
            ):
                classes[place] = apart
    return classes


def _result(case: Case, grouped: Grouped[Arm] | None, errors: dict[Arm, str]) -> CaseResult:
    if grouped is None:
        return CaseResult(case, {arm: Replays(error=error) for arm, error in errors.items()})
    classes = _classes(case, grouped)
    expected = classes[0] if case.expect else None

    def replays(arm: Arm) -> Replays:
        places = grouped.places[arm]
        counted = {*places, *[0] * (expected is not None)}
        is_unsure = any(counted.issuperset(pair) for pair in grouped.comparison.unsure_pairs)
        return Replays(tuple(classes[place] for place in places), expected, is_unsure)

    arms = {arm: Replays(error=error) if error else replays(arm) for arm, error in errors.items()}
    # What the model said shows a class better than what the file expects of it.
    examples = dict(zip(classes, grouped.decisions, strict=True))
    return CaseResult(case, arms, examples)
