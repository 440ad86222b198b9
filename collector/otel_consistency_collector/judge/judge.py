"""Compares a step's candidates by the rules, and lets a qualified model settle what they are unsure of."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from pydantic import SecretStr

from .. import providers
from ..budget import Budget
from ..comparison_workers import ComparisonInput, ComparisonWorkers
from ..metrics import Meter
from ..metrics.operations import JUDGE_STEPS
from ..model import Comparison, Decision, Json, Request, Unavailable
from ..providers.turn import question as question_in
from ..replay import Endpoint, Replayer
from ..settings import ReplaySettings, Settings
from ..settings.replay import EndpointSettings
from .exam_results import ExamResults, ExamResultsInMemory
from .model_judge import ModelJudge
from .outcome import NotJudgedError, Outcome
from .prompt import prompt_for

_MODELS_REMEMBERED = 256


class Judge:
    """Chooses the model that judges a step: `judge_model` if it is set, else the step's own.

    Steps' own models are reached through `replayer`. It belongs to one event loop.
    """

    def __init__(
        self,
        settings: Settings,
        meter: Meter | None = None,
        *,
        replayer: Replayer | None = None,
        exam_results: ExamResults | None = None,
        processes: bool = False,
    ) -> None:
        self._outcomes: Counter[tuple[str, Outcome]] = Counter()  # Steps that were due, by judging model.
        self._settings, self._meter, self._replayer = settings, meter, replayer
        self.workers = ComparisonWorkers(settings, processes=processes)
        self._results = exam_results or ExamResultsInMemory()
        self._model_judge = lru_cache(_MODELS_REMEMBERED)(self._new_model_judge)
        self._other = _replayer_for_judge_url(settings, meter) if settings.judge else None

    async def compare_step(
        self,
        request: Request,
        endpoint: Endpoint,
        candidates: Sequence[Decision],
        *,
        live: Decision | None = None,
        budget: Budget,
    ) -> Comparison:
        """Compare the candidates that `endpoint` gave for `request`."""
        question, tools = question_in(providers.turns(request)), providers.tools(request)
        given = ComparisonInput(candidates=tuple(candidates), tools=tools, live=live, question=question)
        return await self._compare(given, self.judge_of(endpoint, request), budget)

    async def compare(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
        question: str = "",
        budget: Budget | None = None,
    ) -> Comparison:
        """Compare candidates that have no model of their own. Only `judge_model` is asked, given a budget."""
        given = ComparisonInput(candidates=tuple(candidates), tools=tools, live=live, question=question)
        return await self._compare(given, self.chosen, budget)

    @property
    def chosen(self) -> ModelJudge | None:
        """The judge at `judge_url`."""
        if self._other is None:
            return None
        return self._model_judge(self._other, self._other.endpoints[0], self._settings.judge_model)

    def judge_of(self, endpoint: Endpoint, request: Request) -> ModelJudge | None:
        """Return the judge of steps like this request, whether or not it has passed the exam."""
        if self._other or not (self._settings.judge and self._replayer):
            return self.chosen
        judge = self._model_judge(self._replayer, endpoint, request.model)
        judge.api, judge.upstream = request.api, request.upstream
        return judge

    def summary(self) -> list[str]:
        """Say how the steps that were due to be judged ended."""
        return [
            f"Judge {model}, {steps:,} step{'s' * (steps > 1)}: {outcome.meaning}."
            for (model, outcome), steps in self._outcomes.most_common()
        ]

    async def close(self) -> None:
        if self._other:
            await self._other.__aexit__()

    def _new_model_judge(self, replayer: Replayer, endpoint: Endpoint, model: str) -> ModelJudge:
        return ModelJudge(replayer=replayer, endpoint=endpoint, model=model, results=self._results)

    async def _compare(
        self, given: ComparisonInput, judge: ModelJudge | None, budget: Budget | None
    ) -> Comparison:
        comparison, answers = await self.workers.by_rules(given)
        if not answers or judge is None or budget is None:
            return comparison
        question = given.question if self._settings.judge_gets_question else ""
        try:
            if (prompt := prompt_for(answers, question)) is None:
                raise NotJudgedError(Outcome.TOO_LONG)
            groups = await judge.groups(prompt, budget)
        except NotJudgedError as error:
            self._count(judge, error.outcome)
            return comparison
        except Unavailable:  # The store is away. The candidates are paid for, so they are scored regardless.
            self._count(judge, Outcome.UNAVAILABLE)
            return comparison
        set_aside = groups.count(None) > prompt.ids.count(None)
        self._count(judge, Outcome.MANIPULATIVE if set_aside else Outcome.JUDGED)
        return await self.workers.with_judgement(given, groups, judge.name)

    def _count(self, judge: ModelJudge, outcome: Outcome) -> None:
        self._outcomes[judge.name, outcome] += 1
        if self._meter:
            self._meter.count(JUDGE_STEPS, judge.endpoint.name, outcome.value)


def _replayer_for_judge_url(settings: Settings, meter: Meter | None) -> Replayer | None:
    """It has `judge_key` alone, and no other key or header."""
    if settings.judge_url is None:
        return None
    key = settings.judge_key
    headers = {"authorization": SecretStr(f"Bearer {key.get_secret_value()}")} if key else {}
    own = EndpointSettings(
        name="judge", url=settings.judge_url, headers=headers, timeout=settings.judge_timeout
    )
    return Replayer(ReplaySettings(endpoints=(own,), replay_ca_bundle=settings.replay_ca_bundle), meter)
