"""terminal-bench's `results.json`: that of a whole run, or of one trial."""

from typing import Any

from ....model import Json
from ....providers.shapes import table
from .format import Format, Result, Results, Stated
from .shapes import holds, items, number

_RULE = "A trial whose `is_resolved` is null counts as a failure, as in terminal-bench's accuracy."


def _is_trial(record: Json) -> bool:
    marks = record.keys() & {"trial_name", "is_resolved", "failure_mode", "parser_results"}
    return "task_id" in record and len(marks) > 1


def _is_run(record: Json) -> bool:
    if record.keys() & {"accuracy", "n_resolved", "resolved_ids"}:  # Its summary is a mark too.
        return holds(
            record.get("results"), lambda each: _is_trial(each) or {"task_id", "is_resolved"} <= each.keys()
        )
    return holds(record.get("results"), _is_trial)


def _results(record: Json) -> Results:
    accuracy = number(record.get("accuracy"))
    return Results(
        runs=map(_result, [record] if _is_trial(record) else items(record["results"])),
        task="task_id",
        outcome="is_resolved",
        rule=_RULE,
        has_run_ids=True,
        stated=None if accuracy is None else Stated("accuracy", accuracy),
    )


def _result(trial: Any) -> Result:
    trial = table(trial)
    broke = trial.get("failure_mode") not in (None, "unset", "none")
    if trial.get("is_resolved") is None:
        return Result(trial | {"is_resolved": False, "error": True}, note="Counted {} with null as failed.")
    return Result(trial | {"error": broke})


FORMAT = Format(
    name="terminal-bench results",
    recognises=lambda record: _is_trial(record) or _is_run(record),
    long_lists=("results",),
    results=_results,
)
