"""Provider watch"""

from .metric import AGENT, Metric

_WATCH = ("endpoint", "model")

PROVIDER_CHANGED = Metric(
    "provider_changed", "gauge", "1 from when a change is detected until it is accepted, else 0.", _WATCH
)
WATCH_ARMED = Metric("watch_armed", "gauge", "1 while a change of weights could page, else 0.", _WATCH)
WATCH_BLIND = Metric(
    "watch_blind",
    "gauge",
    "1 while the watch is not armed. Reason is learning, no_answer, few_steps, budget or no_canaries.",
    (*_WATCH, "reason"),
)
WATCH_FUNDED = Metric(
    "watch_funded_ratio",
    "gauge",
    "The budget, as a share of what pages on a change of a quarter of decisions and sees a doubling of flips "
    "in 48 passes. At most 1.",
    _WATCH,
)
WATCH_CHANGED_SHARE = Metric(
    "watch_least_change_ratio",
    "gauge",
    "The share of decisions that new weights must change to page.",
    _WATCH,
)
WATCH_DOUBLING_PASSES = Metric(
    "watch_doubling_passes",
    "gauge",
    "Passes in which a doubling of flips is seen. Absent if it is not.",
    _WATCH,
)
CANARIES = Metric("canaries", "gauge", "Canaries whose answers are steady enough to show a change.", _WATCH)
CANARIES_MOVED = Metric(
    "canaries_moved",
    "gauge",
    "1 for 24 passes after the canaries move, or until a change is accepted.",
    _WATCH,
)
CANARIES_MOVED_AT = Metric(
    "canaries_moved_timestamp_seconds", "gauge", "When the canaries last moved.", _WATCH
)
PROBES = Metric("probes", "gauge", "Probes with a usable baseline.", _WATCH)
PROBES_LEARNING = Metric("probes_learning", "gauge", "Probes whose baseline is still being drawn.", _WATCH)
PROBE_FLIP = Metric(
    "probe_flip_ratio", "gauge", "The probes' flip rate. Period is baseline or recent.", (*_WATCH, "period")
)
PROBE_LAST_PASS = Metric(
    "probe_last_pass_timestamp_seconds", "gauge", "When the last pass over the probes ended.", _WATCH
)
PROBE_INTERVAL = Metric("probe_interval_seconds", "gauge", "The time between passes; 0 is off.")
PROBES_UNAFFORDABLE = Metric(
    "probes_unaffordable", "gauge", "Places for probes that are left empty to stay within the budget.", _WATCH
)
PROBE_AFFORDABLE_INTERVAL = Metric(
    "probe_affordable_interval_seconds",
    "gauge",
    "The least time between two replays of each probe that the budget can keep up.",
    _WATCH,
)
CHANGE_BEGAN = Metric(
    "provider_change_timestamp_seconds", "gauge", "When the latest provider change began.", _WATCH
)
CHANGE_RAISED_FLIPS = Metric(
    "provider_change_raised_flips",
    "gauge",
    "1 while an unaccepted change has raised the probes' flip rate beyond chance, else 0.",
    _WATCH,
)
RELEASED = Metric(
    "release_timestamp_seconds",
    "gauge",
    "When the agent's own side last changed. What is version, system_prompt or tools.",
    (*AGENT, "what"),
)
