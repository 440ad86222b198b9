"""Which runs are sampled, and the rate that the budget can pay for.

The rate rests on the average cost of a run, never on that of the run at hand, so short runs are not favoured.
"""

from hashlib import blake2b

from ..budget import Supply
from ..model import Skip
from ..settings import SamplingSettings
from ..store.tables.demand import Demand
from ..store.tables.runs import Run


def sample(run: Run, rate: float) -> None:
    """Decide whether a run is sampled. Only its key goes into that, never its length or content."""
    key = (run.name or run.conversation).encode() or run.trace
    run.draw = int.from_bytes(blake2b(key, digest_size=6, person=b"replay").digest()) / 2**48
    run.rate = rate


def unsampled_reason(run: Run, settings: SamplingSettings) -> Skip:
    return Skip.BUDGET if (run.draw or 0) < settings.sample_rate else Skip.NOT_SAMPLED


def affordable_rate(demand: Demand, open_runs: float, run_cost: float, free: float, supply: Supply) -> float:
    """Return the rate that the budget allows. `free` is what the bucket holds beyond the queued replays."""
    if run_cost <= 0:
        return 1
    if free <= 0:
        return 0
    # A burst is thinned evenly, since all of its runs are open at once.
    in_a_burst = free / (max(open_runs, 1) * run_cost)
    steadily = supply.per_hour / (demand.runs_per_hour * run_cost) if demand.runs_per_hour else 1
    return min(1, in_a_burst, steadily)
