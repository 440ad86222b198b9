"""The provider watch, and the record of changes on the agent's own side.

`schedule` drives it. `offers`, `choosing` and `probe_maintenance` keep the probes, within the `funding`.
In `passes`, `suspicion` has `canary_requests` sent and weighed by `canaries`. If they moved, a `confirmation`
replays the `baseline_steps`. Then come the probes: `answers` sorts theirs, and `findings` tests them.
`release_detection` and `traits` find releases. `model_comparison` is the `compare` command.
"""

from .gauges import readings
from .schedule import Schedule

__all__ = ["Schedule", "readings"]
