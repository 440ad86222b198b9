"""Who judges, or why nobody does, in words for `doctor` and the inspector."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..settings import Settings
from ..store import Transaction
from ..store.tables import exams
from ..store.tables.exams import ExamResult, Grade
from .exam import VERSION
from .model_judge import url_of

_MEANWHILE = "Unsure pairs get the rules' estimate, and count in no alert."


@dataclass(frozen=True, slots=True)
class JudgeStatus:
    """One sentence on one judge. `fix` is empty where nothing is wrong."""

    message: str
    fix: str = ""
    model: str | None = None
    grade: str | None = None


def stored_results(tx: Transaction) -> list[ExamResult]:
    return exams.all_current(tx, VERSION)


def who_judges(settings: Settings, results: Sequence[ExamResult]) -> list[JudgeStatus]:
    """Describe the judges that these settings use. Results of other endpoints are left out."""
    if not settings.judge:
        return [JudgeStatus(f"Nobody judges, since `judge` is off. {_MEANWHILE}")]
    if settings.judge_url:
        results = [
            r for r in results if (r.url, r.model) == (url_of(settings.judge_url), settings.judge_model)
        ]
    elif settings.replay_url or settings.endpoints or settings.provider:
        urls = {
            url_of(url) for url in (settings.replay_url, *(each.url for each in settings.endpoints)) if url
        }
        results = [result for result in results if result.url in urls or result.endpoint in settings.provider]
    else:
        return [JudgeStatus("Nobody judges, since no replay endpoint is set.")]
    who = f"{settings.judge_model}, at `judge_url`," if settings.judge_url else "Each step's own model"
    unexamined = f"{who} will judge if it passes a short exam, which it sits when a pair is first unsure."
    return [*map(_of_result, results)] or [JudgeStatus(unexamined, model=settings.judge_model)]


def _of_result(result: ExamResult) -> JudgeStatus:
    who, fix = f"{result.model} at endpoint {result.endpoint}", ""
    if result.grade == Grade.PASSED:
        message = f"{who} judges unsure pairs. It passed the exam."
    elif result.grade == Grade.FAILED:
        message = f"{who} does not judge: it failed the exam ({result.note}). {_MEANWHILE}"
        fix = "Name a stronger model with `--judge-url` and `--judge-model`, or retry with `doctor --exam`."
    else:
        message = f"{who} does not judge yet. Its exam was stopped: {result.note}"
        fix = "Mend that. The exam resumes at the next unsure pair."
    return JudgeStatus(message, fix, result.model, result.grade)
