"""Harbor's `result.json`, which terminal-bench 2 writes: that of one trial, or of a job that lists them."""

from typing import Any

from ....model import Json
from ....providers.shapes import table
from .format import Format, Result, Results
from .shapes import at, holds, items

_RULE = "A trial with no reward counts as a failure, as in Harbor's mean."


def _is_trial(record: Json) -> bool:
    return {"task_name", "trial_name"} <= record.keys() and bool(
        record.keys() & {"verifier_result", "trial_uri"}
    )


def _results(record: Json) -> Results:
    trials = [record] if _is_trial(record) else items(record["trial_results"])
    return Results(
        runs=map(_result, trials), task="task_name", outcome="reward", rule=_RULE, has_run_ids=True
    )


def _result(trial: Any) -> Result:
    rewards = table(at(trial, "verifier_result", "rewards"))
    columns = {
        "id": at(trial, "id"),
        "task_name": at(trial, "task_name"),
        "trial_name": at(trial, "trial_name"),
        "dataset": at(trial, "source"),
        "agent": at(trial, "agent_info", "name"),
        "model": at(trial, "agent_info", "model_info", "name"),
        "error": bool(at(trial, "exception_info")),
    }
    only = {"reward": next(iter(rewards.values()), 0)} if len(rewards) < 2 else {}
    return Result(rewards | only | columns, note="" if rewards else "Counted {} with no reward as failed.")


FORMAT = Format(
    name="Harbor results",
    recognises=lambda record: _is_trial(record) or holds(record.get("trial_results"), _is_trial),
    long_lists=("trial_results",),
    results=_results,
)
