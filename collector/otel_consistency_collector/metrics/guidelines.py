"""Guidelines"""

from .metric import AGENT, Metric, Ratio


def _figure(stem: str, help: str, *labels: str) -> Ratio:
    return Ratio(f"guideline_{stem}_ratio", "gauge", help, (*AGENT, *labels))


GUIDELINES = Metric(
    "guidelines",
    "gauge",
    "Guidelines in the store. Status is pending, approved, rejected or retired.",
    ("status",),
)
GENERATIONS = Metric(
    "guideline_generations_total",
    "counter",
    "Answers asked of the generator. Result is written, merged, malformed, empty, overlong, "
    "personal (it held an id or personal detail) or failed.",
    ("result",),
)
VERIFICATIONS = Metric(
    "guideline_verifications_total",
    "counter",
    "Verifications by replay. Verdict is passed, no_effect, harmful, steadily_wrong or inconclusive.",
    ("verdict",),
)
RETRIEVALS = Metric(
    "guideline_retrievals_total",
    "counter",
    "Runs that asked for guidelines. Result is injected, held_back, nothing_related or failed.",
    (*AGENT, "result"),
)

RUNS = Metric(
    "guideline_runs",
    "gauge",
    "Runs of the hold-back trial in the window. Arm is guided or held_back. "
    "Relation, of the task to the guidelines' source tasks, is same, similar or unrelated.",
    (*AGENT, "arm", "relation"),
)
FLIP = _figure("flip", "The flip rate of a step, by arm.", "arm", "relation")
MEAN = _figure("mean_at_k", "Mean@k, by arm.", "arm", "relation")
PASS_HAT = _figure(
    "pass_hat_k", "Pass^k, by arm: measured, else estimated.", "arm", "relation", "k", "method"
)
MEAN_CHANGE = _figure(
    "mean_at_k_change",
    "Mean@k of guided runs minus that of runs held back, from -1 to 1. Relation related is same and "
    "similar together. An upper bound below 0 means that guidelines do harm.",
    "relation",
)
