"""Which steps are replayed, within the budget.

`draw` samples a run by its key. `shares` splits the budget between services, and `rates` turns each share
into a sampling rate. `costly_runs` scores a random part of a run that would take too much, and `rare_sites`
adds steps where a site would have too few to alert. `selection` applies all this to the runs that end.
"""

from .draw import sample, unsampled_reason
from .rates import Load, Sampler
from .selection import Selection

__all__ = ["Load", "Sampler", "Selection", "sample", "unsampled_reason"]
