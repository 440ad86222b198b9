"""Provider watch"""

from .metric import AGENT, Metric

_WATCH = ("endpoint", "model")

PROVIDER_CHANGED = Metric(
    "provider_changed", "gauge", "1 from when a change is detected until it is accepted, else 0.", _WATCH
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
    "The least time between passes that the budget can keep up. Passes slow to it when tokens run short.",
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
