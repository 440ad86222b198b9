"""Replays steps with a guideline, without it and with a placebo, in rounds, until the verdict is clear."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from .. import providers
from ..budget import Budget, Cost, StoredBucket
from ..judge import Judge
from ..metrics import Meter
from ..metrics.guidelines import VERIFICATIONS
from ..model import Decision, InputError, Request, Skip, Unavailable
from ..replay import Replayed, Replayer, Wait
from ..replay.retry import INTERACTIVE
from ..settings import Settings
from ..store import Store
from ..store.tables import guidelines
from ..store.tables.guidelines import Guideline
from . import review
from .embeddings import Matcher
from .prompt import placebo_text, prompt_text
from .selection import Subject, subjects_for
from .statistics.evidence import Arm, Role, StepEvidence
from .statistics.report import Report
from .statistics.verdict import ROUNDS, Verdict, judge, shortages

_AT_ONCE = 8  # Each replay reserves its worst case, so many at once would drain a modest budget.


@dataclass(frozen=True, slots=True)
class VerificationPlan:
    guideline: Guideline
    subjects: Sequence[Subject]
    shortages: Sequence[str]  # Why it can't pass, if so. Nothing is then replayed.
    cost: Cost  # Of the first round.
    most: Cost  # If every step stays in doubt to the last round.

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
        tried = [] if lacking else subjects
        cost, most = [await asyncio.to_thread(self._cost, guideline, tried, rounds) for rounds in (1, ROUNDS)]
        return VerificationPlan(guideline, subjects, lacking, cost=cost, most=most)

    async def verify(self, plan: VerificationPlan) -> Report:
        """Run the plan and store its report. If the first round fails, raise Unavailable and store none."""
        if plan.shortages:
            report = Report(Verdict.INCONCLUSIVE, tuple(plan.shortages))
        else:
            await self.bucket.require(plan.cost)
            report = await _Experiment(
                plan,
                settings=self.settings,
                replayer=self.replayer,
                judge=self.judge,
                budget=Budget(self.bucket),
            ).run()
        await self.store.writing(
            guidelines.set_report, plan.guideline.id, report.verdict.value, report.to_json()
        )
        self.meter.count(VERIFICATIONS, report.verdict.value)
        return report

    def _cost(self, guideline: Guideline, subjects: Sequence[Subject], rounds: int) -> Cost:
        settings, expected = self.settings, partial(self.replayer.expected_usage, mode=guideline.mode)
        usages = (
            (request.model, expected(request, k=k, output_tokens=subject.case.step.output_tokens))
            for subject in subjects
            for arm, request in _requests(subject, guideline).items()
            for k in _batches(_wanted(subject, arm, settings.guideline_candidates, rounds - 1), settings.k)
        )
        return Cost.of(usages, settings)


def _requests(subject: Subject, guideline: Guideline) -> dict[Arm, Request]:
    return {
        Arm.GUIDED: providers.with_system_text(subject.request, prompt_text([guideline.wording])),
        Arm.WITHOUT: subject.request,
        Arm.PLACEBO: providers.with_system_text(subject.request, placebo_text(guideline.wording)),
    }


def _wanted(subject: Subject, arm: Arm, first: int, doublings: int) -> int:
    """No verdict rests on a steady step's placebo, so it is drawn once, for the report."""
    return first if subject.role is Role.STEADY and arm is Arm.PLACEBO else first << doublings


def _batches(candidates: int, k: int) -> list[int]:
    """No more at once than in any other replay, which the endpoint is known to take."""
    return [min(k, candidates - start) for start in range(0, candidates, k)]


class _Experiment:
    def __init__(
        self, plan: VerificationPlan, *, settings: Settings, replayer: Replayer, judge: Judge, budget: Budget
    ) -> None:
        self._settings, self._replayer, self._judge, self._budget = settings, replayer, judge, budget
        self._guideline = plan.guideline
        self._subjects = {subject.case.step.id: subject for subject in plan.subjects}
        self._drawn: dict[int, dict[Arm, list[Decision]]] = {
            id: {a: [] for a in Arm} for id in self._subjects
        }
        self._doublings = dict.fromkeys(self._subjects, 0)
        self._room = asyncio.Semaphore(_AT_ONCE)
        self._tokens = 0
        self._stopped: Wait | None = None
        self._skipped: dict[int, Skip] = {}

    async def run(self) -> Report:
        await self._draw(list(self._subjects))
        if self._stopped:
            raise Unavailable(
                f"Verification stopped after {self._tokens:,} tokens. {self._stopped.cause.advice}"
            )
        evidence = {id: await self._evidence(id) for id in self._subjects if self._is_usable(id)}
        judgement, notes = judge(list(evidence.values())), self._notes(evidence)
        while not (notes or self._stopped) and (
            doubtful := [id for id in judgement.doubtful if self._doublings[id] < ROUNDS - 1]
        ):
            for id in doubtful:
                self._doublings[id] += 1
            await self._draw(doubtful)
            evidence |= {id: await self._evidence(id) for id in doubtful}
            judgement = judge(list(evidence.values()))
        verdict = Verdict.INCONCLUSIVE if notes and judgement.verdict is Verdict.PASSED else judgement.verdict
        return Report.of(
            verdict, [*notes, *judgement.reasons, *self._stop_note()], [*evidence.values()], self._tokens
        )

    def _is_usable(self, id: int) -> bool:
        """An arm that lost half of its replies may have lost just those that differ."""
        fewest = max(2, self._settings.guideline_candidates // 2)
        return all(len(drawn) >= fewest for drawn in self._drawn[id].values())

    def _notes(self, evidence: dict[int, StepEvidence]) -> list[str]:
        """Steps that answered only without the guideline. To drop them quietly would hide harm."""
        return [
            f"Step {id} gave too few candidates with text added. "
            + self._skipped.get(id, Skip.TOO_FEW_CANDIDATES).advice
            for id, drawn in self._drawn.items()
            if id not in evidence and len(drawn[Arm.WITHOUT]) > min(map(len, drawn.values()))
        ]

    def _stop_note(self) -> list[str]:
        return [f"It stopped early. {self._stopped.cause.advice}"] if self._stopped else []

    async def _draw(self, ids: Sequence[int]) -> None:
        settings, jobs = self._settings, []
        for id in ids:
            subject = self._subjects[id]
            for arm, request in _requests(subject, self._guideline).items():
                wanted = _wanted(subject, arm, settings.guideline_candidates, self._doublings[id])
                batches = _batches(wanted - len(self._drawn[id][arm]), settings.k)
                jobs += [(id, turn, arm, request, k) for turn, k in enumerate(batches)]
        # The arms take turns, so that a provider's drift falls on all of them alike.
        jobs.sort(key=lambda job: job[:2])
        replays = [asyncio.create_task(self._replay(id, arm, request, k)) for id, _, arm, request, k in jobs]
        try:
            await asyncio.gather(*replays)
        finally:  # If one fails, the rest must not go on spending.
            for replay in replays:
                replay.cancel()

    async def _replay(self, id: int, arm: Arm, request: Request, k: int) -> None:
        subject = self._subjects[id]
        async with self._room:
            if self._stopped:
                return
            result = await self._replayer.replay(
                subject.endpoint,
                request,
                k=k,
                budget=self._budget,
                mode=self._guideline.mode,
                output_tokens=subject.case.step.output_tokens,
                retry=INTERACTIVE,
            )
        if isinstance(result, Replayed):
            self._drawn[id][arm] += result.candidates
            self._tokens += result.usage.total
        elif isinstance(result, Wait):
            self._stopped = result
        else:
            self._skipped[id] = result

    async def _evidence(self, id: int) -> StepEvidence:
        """All arms and the known decisions are grouped together, so that a number means one decision."""
        subject, drawn = self._subjects[id], self._drawn[id]
        # The recorded candidate only names a steady step's usual decision. It is never counted.
        known = [subject.case.candidates[0], *(decision for decision, _ in subject.precedents)]
        comparison = await self._judge.compare(
            [*known, *(decision for arm in Arm for decision in drawn[arm])],
            tools=providers.tools(subject.request),
            live=None,
            budget=self._budget,
        )
        groups = iter(comparison.groups)
        usual = next(groups)
        outcomes = [(next(groups), won) for _, won in subject.precedents]
        tallies = {arm: Counter(next(groups) for _ in drawn[arm]) for arm in Arm}
        return StepEvidence(
            id,
            subject.role,
            {
                arm: [tally[group] for group in range(max(comparison.groups) + 1)]
                for arm, tally in tallies.items()
            },
            usual,
            wins=Counter(group for group, won in outcomes if won),
            losses=Counter(group for group, won in outcomes if not won),
            site=subject.case.step.site,
        )
