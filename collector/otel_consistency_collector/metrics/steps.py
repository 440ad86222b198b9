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
    "Share of a step's candidate pairs that are the same decision, by the best estimate. "
    "Flip rate is 1 - sum / count.",
    _SCORE,
    buckets=(0.0, 0.2, 0.4, 0.6, 0.85, 1.0),
)

# A store may hold steps that were scored before doubt was kept, so these have a denominator of their own.
COMPARED = Metric(
    "steps_compared_total", "counter", "Scored steps that the next three counters cover.", _SCORE
)
SURE_FLIPS = Metric(
    "sure_flips_total",
    "counter",
    "Each step adds the share of its pairs that surely differ, by the rules or a qualified judge. "
    "Over steps_compared_total, it is the sure flip rate.",
    _SCORE,
)
UNSURE = Metric(
    "unsure_share_total",
    "counter",
    "Each step adds the share of its pairs that nobody is sure of. "
    "Over steps_compared_total, it is the unsure share.",
    _SCORE,
)
SURELY_FLAGGED = Metric(
    "steps_surely_flagged_total",
    "counter",
    "Steps that are flagged even if all their unsure pairs agree.",
    _SCORE,
)

# Extra steps are no fair sample of an agent's steps, so they have series of their own.
EXTRA_SCORED = Metric(
    "extra_steps_scored_total",
    "counter",
    "Steps of unsampled runs that were scored so that a rare site can alert. They also count as skipped. "
    "Add these series to the others within one site, never over several.",
    SITE,
)
EXTRA_SURE_FLIPS = Metric("extra_sure_flips_total", "counter", "As sure_flips_total, of extra steps.", SITE)
EXTRA_SURELY_FLAGGED = Metric(
    "extra_steps_surely_flagged_total", "counter", "As steps_surely_flagged_total, of extra steps.", SITE
)
EXTRA = EXTRA_SCORED, EXTRA_SURE_FLIPS, EXTRA_SURELY_FLAGGED
