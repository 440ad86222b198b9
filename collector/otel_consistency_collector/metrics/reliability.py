"""Reliability"""

from .metric import AGENT, Metric, Ratio


def _gauge(name: str, help: str, *labels: str) -> Metric:
    return Metric(name, "gauge", help, (*AGENT, *labels))


def _figure(stem: str, help: str, *labels: str) -> Ratio:
    return Ratio(f"{stem}_ratio", "gauge", help, (*AGENT, *labels))


WINDOW = Metric("reliability_window_seconds", "gauge", "The time that the reliability figures cover.")
OBJECTIVE = Metric("pass_hat_k_objective_ratio", "gauge", "The objective for Pass^k, if one is set.", ("k",))
COMPLETION_TARGET = Metric("completion_target_ratio", "gauge", "The share of runs that should succeed.")

RUNS = _gauge("window_runs", "Runs in the window, by outcome: success, failure or unknown.", "outcome")
REPLAYED_RUNS = _gauge("window_replayed_runs", "Runs in the window that have a scored step.")
STEPS_PER_RUN = _gauge("steps_per_run", "Mean steps in a run.")
FLIP = _figure("flip", "The flip rate of a step by the best estimate, weighted for sampling.")

MEAN = _figure("mean_at_k", "Mean@k: the chance that one run of a task succeeds.")
PASS_AT = _figure("pass_at_k", "Pass@k: the chance that at least one of k runs of a task succeeds.", "k")
PASS_HAT = _figure(
    "pass_hat_k",
    "Pass^k: the chance that k runs of a task all succeed. The method is measured, estimated or strict.",
    "k",
    "method",
)
RANGE = _gauge(
    "pass_hat_k_range_ratio", "The lower and upper bound on Pass^k that need no model.", "k", "bound"
)
GAP = _figure("gap", "Mean@k minus Pass^k.", "k", "method")
NORMALISED = _figure("normalised", "Normalised consistency: Pass^k divided by Mean@k.", "k", "method")
SAME = _figure(
    "same_decisions", "The chance that k runs make the same decisions throughout. Needs no outcomes.", "k"
)
SITE_COST = _figure(
    "site_cost", "The estimated Pass^k that steadying a site would win, for the costliest sites.", "site", "k"
)

GROUP_MEAN = _figure(
    "group_mean_at_k", "Mean@k for a group of tasks, by length, tier or scenario.", "by", "group"
)
GROUP_PASS_HAT = _figure(
    "group_pass_hat_k", "Pass^k for a group of tasks: measured, else estimated.", "by", "group", "k", "method"
)
GROUP_FLIP = _figure("group_flip", "The flip rate of a step, for a group of tasks.", "by", "group")
GROUP_STEPS_PER_RUN = _gauge("group_steps_per_run", "Mean steps in a run, for a group.", "by", "group")

STEP_IMPLIED = _figure("step_success_implied", "The success rate per step that compounds to Mean@k.")
STEP_NEEDED = _gauge(
    "step_success_needed_ratio", "The success rate per step that compounds to the completion target."
)

RECOVERY = _figure(
    "recovery",
    "Of runs that met a tool error, the share that succeeded, by response: any, repeated or changed.",
    "response",
)
REPEATED = _figure("repeated_call", "Of runs that met a tool error, the share that repeated the call.")
FAILED_RUNS = _gauge(
    "window_failed_runs", "Failed runs, by failure: silent (no error anywhere), loud or unknown.", "failure"
)
SILENT = _figure("silent_failure", "The share of failed runs with no error anywhere in them.")
AUROC = _figure(
    "stability_auroc", "The chance that a successful run was steadier than a failed one. 0.5 is no signal."
)
