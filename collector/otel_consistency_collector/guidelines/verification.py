"""Replays steps with a guideline, without it and with a placebo, in rounds, until the verdict is clear."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .. import providers
from ..budget import Budget, Cost, StoredBucket
from ..experiment import Design, Experiment, Grouped, OnAdvance, Treatment, forecast
from ..judge import Judge
from ..metrics import Meter
from ..metrics.guidelines import VERIFICATIONS
from ..model import Decision, InputError, Skip, Unavailable
from ..replay import Replayer
from ..settings import Settings
from ..store import Store
from ..store.queries.cases import count_expired
from ..store.tables import guidelines
from ..store.tables.guidelines import Guideline
from . import review
from .embeddings import Matcher
from .prompt import placebo_text, prompt_text
from .selection import Subject, subjects_for
from .statistics.evidence import Arm, Role, StepEvidence
from .statistics.report import Report
from .statistics.verdict import ROUNDS, Verdict, judge, shortages

_UNCHANGED = "No verdict was stored, and any earlier one stands."
_UNANSWERED = Skip.TOO_FEW_CANDIDATES.advice


@dataclass(frozen=True, slots=True)
class VerificationPlan:
    guideline: Guideline
    subjects: Sequence[Subject]
    shortages: Sequence[str]  # Why it can't pass, if so. Nothing is then replayed.
    cost: Cost  # Of the first round.
    most: Cost  # If every step stays in doubt to the last round.
    expired: int = 0  # Scored steps whose prompts are gone. They are counted only beside shortages.

    def __str__(self) -> str:
        if self.shortages:
            return (
                f"Guideline {self.guideline.id} has too few steps to be tried on. Nothing will be replayed."
            )
        roles = Counter(subject.role for subject in self.subjects)
        steps = ", ".join(f"{roles[role]} {role}" for role in Role)
        return (
            f"Steps to replay for guideline {self.guideline.id}: {steps}. "
            f"About {self.cost}, and up to {self.most} if every step stays in doubt."
        )


class Untried(Unavailable):
    """Too few steps are left to try. Its `report` is inconclusive, and is not stored."""

    def __init__(self, *reasons: str) -> None:
        super().__init__(" ".join([*reasons, _UNCHANGED]))
        self.report = Report(Verdict.INCONCLUSIVE, (*reasons, _UNCHANGED))


@dataclass(frozen=True, kw_only=True)
class Verifier:
    """Tests a guideline on recorded steps."""

    store: Store
    settings: Settings
    replayer: Replayer
    judge: Judge
    bucket: StoredBucket
    matcher: Matcher
    meter: Meter

    async def plan(self, id: int) -> VerificationPlan:
        """Choose the steps on which to try guideline `id`, and say what that costs."""
        guideline = await self.store.reading(review.find, id)
        if not self.replayer.endpoints:
            raise InputError("There is no endpoint to replay to. Set --replay-url, or give serve's --config.")
        subjects = await subjects_for(
            guideline,
            most=self.settings.guideline_steps,
            store=self.store,
            replayer=self.replayer,
            matcher=self.matcher,
        )
        lacking = [finding.reason for finding in shortages([subject.role for subject in subjects])]
        if not subjects:
            owner = "any agent" if guideline.agent is None else f"agent {guideline.agent!r}"
            lacking = [
                f"No scored step of {owner} can be replayed. Check its name, the store and the endpoints."
            ]
        if lacking:
            expired = await self.store.reading(
                count_expired, guideline.mode, service=guideline.service, agent=guideline.agent
            )
            return VerificationPlan(guideline, subjects, lacking, Cost(), Cost(), expired)
        cost, most = [await asyncio.to_thread(self._cost, guideline, subjects, n) for n in (0, ROUNDS - 1)]
        return VerificationPlan(guideline, subjects, lacking, cost=cost, most=most)

    async def verify(self, plan: VerificationPlan, on_progress: OnAdvance | None = None) -> Report:
        """Run the plan and store its report. `experiment` says how to follow it and how to cancel it.

        It raises Unavailable, and leaves the stored verdict alone, if the provider or the budget fails in any
        round, or if there are too few steps to try where prompts have expired or a verdict is stored.
        """
        if plan.shortages:
            report = _untried(plan)
        else:
            await self.bucket.require(plan.cost)
            report = await self._rounds(plan, on_progress)
        await self.store.writing(
            guidelines.set_report, plan.guideline.id, report.verdict.value, report.to_json()
        )
        self.meter.count(VERIFICATIONS, report.verdict.value)
        return report

    def _cost(self, guideline: Guideline, subjects: Sequence[Subject], doublings: int) -> Cost:
        return forecast(
            _design(guideline, subjects),
            self._wanted((subject, doublings) for subject in subjects),
            replayer=self.replayer,
            settings=self.settings,
            answers={subject.case.step.id: subject.case.candidates[0] for subject in subjects},
        )

    def _wanted(self, doubled: Iterable[tuple[Subject, int]]) -> dict[tuple[int, Arm], int]:
        """No verdict rests on a steady step's placebo, so it is drawn once, for the report."""
        return {
            (subject.case.step.id, arm): self.settings.guideline_candidates
            << (0 if subject.role is Role.STEADY and arm is Arm.PLACEBO else doublings)
            for subject, doublings in doubled
            for arm in Arm
        }

    async def _rounds(self, plan: VerificationPlan, on_progress: OnAdvance | None) -> Report:
        subjects = {subject.case.step.id: subject for subject in plan.subjects}
        experiment = Experiment(
            _design(plan.guideline, plan.subjects),
            settings=self.settings,
            replayer=self.replayer,
            budget=Budget(self.bucket),
            on_progress=on_progress,
            all_or_nothing=True,
        )
        # An arm that lost half of its replies may have lost just those that differ.
        fewest = max(2, self.settings.guideline_candidates // 2)
        evidence: dict[int, StepEvidence] = {}
        rounds, due = Counter[int](), [*subjects]
        while due:
            await experiment.draw(self._wanted((subjects[id], rounds[id]) for id in due))
            if failure := experiment.stopped_by:
                spent = f"{experiment.spent.tokens:,.0f} tokens"
                raise Unavailable(f"Verification stopped after {spent}. {failure.cause} {_UNCHANGED}")
            rounds.update(due)
            sizes = {id: {arm: len(experiment.drawn[id, arm]) for arm in Arm} for id in subjects}
            known = {id: _known(subjects[id]) for id in due if min(sizes[id].values()) >= fewest}
            grouped = await experiment.group(known, {id: subjects[id].same for id in known}, self.judge)
            evidence |= {id: _evidence(subjects[id], grouped[id]) for id in grouped}
            lost = {id: sizes[id] for id in subjects if id not in evidence}
            judgement, notes = judge([*evidence.values()]), _notes(lost)
            is_mute = all((id, Arm.WITHOUT) in experiment.failures for id in due)
            if is_mute or (not notes and [*shortages([each.role for each in evidence.values()])]):
                raise Unavailable(f"Too few steps were answered. {_UNANSWERED} {_UNCHANGED}")
            due = [] if notes else [id for id in sorted(judgement.doubtful) if rounds[id] < ROUNDS]
        verdict = Verdict.INCONCLUSIVE if notes and judgement.verdict is Verdict.PASSED else judgement.verdict
        reasons = [*notes, *judgement.reasons]
        return Report.of(verdict, reasons, [*evidence.values()], int(experiment.spent.tokens))


def _untried(plan: VerificationPlan) -> Report:
    """The report where nothing can be replayed. That says nothing against what an earlier trial showed."""
    if plan.expired:
        raise Untried(
            f"The prompts of {plan.expired:,} scored steps have expired, and too few are left to try. "
            "Verify again after more runs, or raise `content_days`."
        )
    if plan.guideline.verdict not in ("", Verdict.INCONCLUSIVE):
        raise Untried(*plan.shortages)
    return Report(Verdict.INCONCLUSIVE, tuple(plan.shortages))


def _design(guideline: Guideline, subjects: Sequence[Subject]) -> Design[int, Arm]:
    added = {
        Arm.GUIDED: prompt_text([guideline.wording]),
        Arm.WITHOUT: "",
        Arm.PLACEBO: placebo_text(guideline.wording),
    }
    return {
        subject.case.step.id: {
            arm: Treatment(
                providers.with_system_text(subject.request, text) if text else subject.request,
                subject.endpoint,
                guideline.mode,
                subject.case.step.output_tokens,
            )
            for arm, text in added.items()
        }
        for subject in subjects
    }


def _notes(lost: Mapping[int, Mapping[Arm, int]]) -> list[str]:
    """Steps that answered only without the guideline. To drop them quietly would hide harm."""
    return [
        f"Step {id} gave too few candidates with text added. {_UNANSWERED}"
        for id, sizes in lost.items()
        if sizes[Arm.WITHOUT] > min(sizes.values())
    ]


def _known(subject: Subject) -> list[Decision]:
    """The recorded candidate only names a steady step's usual decision. It is never counted."""
    return [subject.case.candidates[0], *(decision for decision, _ in subject.precedents)]


def _evidence(subject: Subject, grouped: Grouped[Arm]) -> StepEvidence:
    usual, *others = grouped.comparison.groups
    outcomes = [(group, won) for group, (_, won) in zip(others, subject.precedents, strict=False)]
    return StepEvidence(
        subject.case.step.id,
        subject.role,
        {arm: grouped.counts(arm) for arm in Arm},
        usual,
        wins=Counter(group for group, won in outcomes if won),
        losses=Counter(group for group, won in outcomes if not won),
        site=subject.case.step.site,
    )
