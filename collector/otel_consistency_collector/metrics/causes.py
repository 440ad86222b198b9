"""Causes"""

from .metric import AGENT, Metric, Ratio

_LABELS = (*AGENT, "site", "part", "release")

FLIP = Ratio(
    "release_flip_ratio",
    "gauge",
    "The sure flip rate of a release in the reliability window, weighted for sampling. The part is version, "
    "prompt, tools or served_model, and has up to nine releases. It covers an agent's five sites with the "
    "most flips, and by version the site `All`. Only the first of those sites shows a lone release.",
    _LABELS,
)
STEPS = Metric("release_scored_steps", "gauge", "Scored steps behind release_flip_ratio.", _LABELS)
