"""promptfoo's results, as `eval --output` writes them: JSON, JSON lines or CSV."""

import json
import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

from ....model import Json
from ....providers.shapes import count, string, table
from .format import Format, Result, Results, Stated
from .shapes import at, holds, items

_RULE = "An error counts as a failure, as in promptfoo's pass rate."
_ALIKE = (
    "Some tests have more runs than others. A CSV has no assertions, so tests with the same variables and "
    "description are one task. The JSON tells them apart."
)
_ERROR = 2  # Of `failureReason`.
_SET_FOR_EACH_RUN = ("__", "_conversation", "sessionId")  # Variables.
_COLUMN = re.compile(r"\[([^\]]+)\] (.*)", re.DOTALL)  # The provider and the prompt.
_ABOUT_AN_OUTPUT = re.compile(r"(?i)(?:status|score|named.scores|grader.reason|comment|latency.*)$|metric:")
_STATUS = re.compile(r"(PASS|FAIL|ERROR)$|\[(PASS|FAIL|ERROR)\]")


def _is_result(record: Json) -> bool:
    marks = record.keys() & {"testIdx", "promptIdx", "testCase", "gradingResult", "namedScores"}
    return "success" in record and bool(marks) and bool(record.keys() & {"vars", "testCase"})


def _summary(record: Json) -> Json:
    return table(record.get("results")) or record


def _recognises(record: Json) -> bool:
    return _is_result(record) or holds(_summary(record).get("results"), _is_result)


def _results(record: Json) -> Results:
    summary = {"results": [record]} if _is_result(record) else _summary(record)
    passed, *others = (count(at(summary, "stats", name)) for name in ("successes", "failures", "errors"))
    total = passed + sum(others)
    return Results(
        runs=map(_result, items(summary["results"])),
        task="test, prompt and provider",
        outcome="success",
        rule=_RULE,
        has_run_ids=True,
        if_uneven="" if "testCase" in record or "stats" in summary else _ALIKE,
        apart=("provider", "prompt"),
        stated=Stated("pass rate", passed / total) if total else None,
    )


def _result(saved: Any) -> Result:
    """Each repeat has its own `id` and `testIdx`, so a task is told by what it asks, and of whom."""
    if not isinstance(saved, dict) or not saved.keys() & {"vars", "testCase"}:
        return Result({"success": at(saved, "success") or False})
    case, given = table(saved.get("testCase")), saved.get("provider")
    variables = {
        name: value
        for name, value in table(case.get("vars") or saved.get("vars")).items()
        if not name.startswith(_SET_FOR_EACH_RUN)
    }
    provider = string(at(given, "label") or at(given, "id") or given)
    prompt = string(at(saved, "prompt", "label") or at(saved, "prompt", "display") or saved.get("promptId"))
    test = json.dumps([case.get("description"), variables, case.get("assert")], sort_keys=True)
    task = sha256(json.dumps([test, provider, prompt, saved.get("promptIdx")]).encode()).hexdigest()[:12]
    label = string(case.get("description")) or ", ".join(map(str, variables.values()))
    errored = saved.get("failureReason") == _ERROR or bool(at(saved, "response", "error"))
    note = "Counted {} with an error as failed." if errored else ""
    if at(saved, "response", "cached") is True:
        note = "promptfoo's cache answered {}, which can't show a flip. Run it with --no-cache."
    columns = {"test, prompt and provider": f"{label[:40]} ({task})", "provider": provider, "prompt": prompt}
    return Result(saved | columns | {"success": saved.get("success") or False, "error": errored}, note=note)


def _from_csv(lines: list[list[str]]) -> Callable[[list[str]], Iterator[Json]] | None:
    """A row is a run of a test, with a group of columns for each prompt and provider."""
    headings, *rows = lines
    outputs = {at: match for at, heading in enumerate(headings) if (match := _COLUMN.fullmatch(heading))}
    if not outputs:
        return None
    # Older releases start the output with its status. Newer ones give that a column.
    own = [at for at, heading in enumerate(headings) if _ABOUT_AN_OUTPUT.match(heading)]
    named = [at for at in own if headings[at].lower() == "status"][-len(outputs) :]
    # Before the first output, such a heading is a test's variable.
    own = [at for at in own if at > min(outputs) or min(named, default=at + 1) < min(outputs)]
    statuses = dict(zip(outputs, named if len(named) == len(outputs) else outputs, strict=True))
    if not any(_STATUS.match(cell) for row in rows for at in statuses.values() for cell in row[at : at + 1]):
        return None

    def records(line: list[str]) -> Iterator[Json]:
        variables = {
            headings[at]: cell
            for at, cell in enumerate(line[: len(headings)])
            if not (at in own or at in outputs)
        }
        for index, (column, match) in enumerate(outputs.items()):
            if cell := "".join(line[statuses[column] : statuses[column] + 1]):
                status = found[1] or found[2] if (found := _STATUS.match(cell)) else ""
                yield {
                    "vars": variables,
                    "provider": match[1],
                    "prompt": {"label": match[2]},
                    "promptIdx": index,
                    "success": status == "PASS" if status else cell,
                    "failureReason": _ERROR if status == "ERROR" else 0,
                }

    return records


FORMAT = Format(
    name="promptfoo results",
    recognises=_recognises,
    long_lists=("results.results", "results.table.body", "results", "config.tests"),
    from_csv=_from_csv,
    results=_results,
)
