"""Compares labelled sets with a judge: a model at an endpoint, or replies to the same prompts in a file."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.comparison_cases import Case
from otel_consistency_collector.budget import Budget, MemoryBucket
from otel_consistency_collector.compare import Answers, Comparer, answers_to_judge, merge_judgement
from otel_consistency_collector.judge import Judge
from otel_consistency_collector.judge.outcome import NotJudgedError
from otel_consistency_collector.judge.prompt import Prompt, prompt_for
from otel_consistency_collector.model import Comparison
from otel_consistency_collector.settings import CompareSettings, Settings


def by_model(cases: Sequence[Case], url: str, model: str) -> list[Comparison]:
    async def compare() -> list[Comparison]:
        settings = Settings.model_validate(
            {"judge_url": url, "judge_model": model, "judge_sees_question": True}
        )
        judge, budget = Judge(settings), Budget(MemoryBucket(None))
        try:
            return [await judge.compare(c.candidates, question=c.question, budget=budget) for c in cases]
        finally:
            print(*judge.summary(), sep="\n")
            await judge.close()

    return asyncio.run(compare())


def prompt_lines(cases: Sequence[Case]) -> Iterator[str]:
    """One JSON line for each call that a judge would get. They hold no label."""
    for _, prompt in map(_read, cases):
        if prompt:
            yield json.dumps({"id": prompt.digest, "prompt": json.loads(prompt.text)}, ensure_ascii=False)


def by_replies(cases: Sequence[Case], path: Path) -> list[Comparison]:
    """Each line of the file is a judge's reply, with the `id` of its prompt added."""
    replies = {json.loads(line)["id"]: line for line in path.read_text(encoding="utf-8").splitlines()}

    def compare(answers: Answers, prompt: Prompt | None) -> Comparison:
        if prompt is None:
            return answers.comparison()
        try:
            return merge_judgement(answers, prompt.read(replies[prompt.digest]), judge=path.stem)
        except NotJudgedError as error:
            print(f"{prompt.digest}: {error}")
            return answers.comparison()

    return [compare(*_read(case)) for case in cases]


def _read(case: Case) -> tuple[Answers, Prompt | None]:
    answers = Comparer(CompareSettings.model_validate({})).answers(case.candidates, question=case.question)
    return answers, prompt_for(answers_to_judge(answers), case.question)
