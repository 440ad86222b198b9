"""The default comparison, refined by a judge model where the user set one."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from ..budget import Budget
from ..compare import Comparer, answers_to_judge, merge_judgement
from ..metrics import Meter
from ..model import Comparison, Decision, Json
from ..settings import Settings
from .model_judge import ModelJudge

_INLINE_CHARACTERS = 20_000  # More than this is compared in a thread, so that the event loop keeps turning.
_T = TypeVar("_T")


class Judge:
    """Belongs to one event loop."""

    def __init__(self, settings: Settings, meter: Meter | None = None) -> None:
        self._comparer = Comparer(settings)
        url, model = settings.judge_url, settings.judge_model
        self._model = ModelJudge(settings, url, model, meter) if url and model else None

    async def compare(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
        question: str = "",
        budget: Budget | None = None,
    ) -> Comparison:
        """With no budget, no model is asked."""
        heavy = sum(map(_size, {*candidates, live or Decision()})) > _INLINE_CHARACTERS
        read = partial(self._comparer.answers, candidates, tools=tools, live=live, question=question)
        answers = await _run(read, heavy)
        if self._model and budget is not None:
            groups = await self._model.groups(await _run(partial(answers_to_judge, answers), heavy), budget)
            return await _run(partial(merge_judgement, answers, groups, judge=self._model.name), heavy)
        return await _run(answers.comparison, heavy)

    async def close(self) -> None:
        if self._model:
            await self._model.close()


async def _run(work: Callable[[], _T], heavy: bool) -> _T:
    return await asyncio.to_thread(work) if heavy else work()


def _size(decision: Decision) -> int:
    return len(decision.text) + sum(len(call.arguments) for call in decision.tool_calls)
