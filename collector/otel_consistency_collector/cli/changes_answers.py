"""A step's answers before and after, as `changes show` and `compare` print them."""

from collections.abc import Sequence

from ..model import Decision, Json
from ..reports.terminal import aligned, printable, said
from ..store.tables.changes import Answer


def place(service: str, agent: str, site: str) -> str:
    return printable(" / ".join(filter(None, (service, agent, site))))


def answer_lines(answers: Sequence[Answer]) -> list[str]:
    before, after = sum(answer.before for answer in answers), sum(answer.after for answer in answers)
    rows = [(f"{each.before}/{before}", f"{each.after}/{after}", _said(each.example)) for each in answers]
    return [f"  {line}" for line in aligned([("before", "after", "answer"), *rows])]


def answers_json(answers: Sequence[Answer]) -> list[Json]:
    return [
        {"before": each.before, "after": each.after, "answer": each.example and _decision_json(each.example)}
        for each in answers
    ]


def _decision_json(decision: Decision) -> Json:
    calls = [{"name": call.name, "arguments": call.arguments} for call in decision.tool_calls]
    return {"text": decision.text, "tool_calls": calls}


def _said(decision: Decision | None) -> str:
    return "(various others)" if decision is None else said(decision)
