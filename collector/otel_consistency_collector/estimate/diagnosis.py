"""Where failures come from: length, tool errors, silence and unsteady decisions."""

import numpy as np

from .flips import stability
from .report import Compounding, Failures, Figure, Recovery
from .runs import Runs
from .uncertainty import Estimate, Floats


def compounding(completion: Figure | None, steps_per_run: float, target: float) -> Compounding:
    root = 1 / steps_per_run
    implied = completion and Figure(
        completion.value**root, completion.low**root, completion.high**root, completion.tasks
    )
    return Compounding(target, implied, target**root)


def recovery(runs: Runs) -> Recovery | None:
    met = np.array([run.tool_errors > 0 for run in runs.records], bool)
    if not met.any():
        return None
    known = met & np.array([run.repeated_call is not None for run in runs.records], bool)
    repeated = known & np.array([bool(run.repeated_call) for run in runs.records], bool)
    return Recovery(
        runs=int(met.sum()),
        succeeded=runs.share(runs.won, met & runs.judged),
        repeated=runs.share(repeated, known),
        succeeded_after_repeating=runs.share(runs.won, repeated & runs.judged),
        succeeded_after_changing=runs.share(runs.won, known & ~repeated & runs.judged),
    )


def failures(runs: Runs) -> Failures:
    loud = runs.lost & np.array([bool(run.had_error or run.tool_errors) for run in runs.records], bool)
    silent = runs.lost & ~loud & np.array([run.had_error is not None for run in runs.records], bool)
    unknown = runs.lost & ~loud & ~silent
    return Failures(int(silent.sum()), int(loud.sum()), int(unknown.sum()), runs.share(silent, silent | loud))


def auroc(runs: Runs) -> Figure | None:
    """How well a run's mean stability ranks successes above failures, with DeLong's variance."""
    steadiness, steps = stability(runs)
    weight = runs.weight * (steps > 0)
    won, lost = weight * runs.won, weight * runs.lost
    if not won.any() or not lost.any():
        return None
    level = np.unique(steadiness.round(9), return_inverse=True)[1]

    def share_below(weights: Floats) -> Floats:
        at_level = np.bincount(level, weights) / weights.sum()
        below: Floats = np.cumsum(at_level) - at_level / 2  # A tie counts half.
        return below[level]

    wins, losses = runs.mean(share_below(lost), won), runs.mean(1 - share_below(won), lost)
    assert wins and losses
    area = Estimate(wins.value, wins.influence + losses.influence, min(wins.support, losses.support))
    return area.figure(runs.tasks_with(won + lost > 0))
