"""Steps"""

from .metric import SITE, Metric

_SCORE = (*SITE, "kind", "mode", "fidelity")

SEEN = Metric("steps_seen_total", "counter", "Steps that arrived, each counted once.", SITE)
SKIPPED = Metric("steps_skipped_total", "counter", "Steps that will not be scored.", (*SITE, "reason"))
SCORED = Metric("steps_scored_total", "counter", "Steps that were replayed and compared.", _SCORE)
FLAGGED = Metric("steps_flagged_total", "counter", "Scored steps with stability below flag_below.", _SCORE)
DIVERGED = Metric(
    "steps_diverged_total",
    "counter",
    "Scored exact steps whose live decision was not among the candidates.",
    _SCORE,
)
STABILITY = Metric(
    "step_stability",
    "histogram",
    "Share of a step's candidate pairs that are the same decision. Flip rate is 1 - sum / count.",
    _SCORE,
    buckets=(0.0, 0.2, 0.4, 0.6, 0.85, 1.0),
)
