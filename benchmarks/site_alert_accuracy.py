"""Simulated false alarms and delay of the alerts on a site's live flip rate and flagged steps.

This is the test of deploy/prometheus/rules.yml in numpy, since promtool would take days over these years.
It looks four times an hour, and fires on two looks in a row, as `for: 15m` does.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

HOUR = 4  # Looks.
DAY = 24 * HOUR
WINDOWS = (HOUR, DAY, 3 * DAY)
BASELINE = 7 * DAY
WARM_UP = BASELINE + WINDOWS[-1]
LEAST_RECENT, LEAST_BASELINE, LEAST_UNSTEADY, AMPLE = 30, 100, 8, 500
LEAST_Z, LEAST_RISE = 4, 0.05

K = 5
ODDS = 0.7  # A near-tie gives its likelier answer this often. Every other step is steady.
FLIP_OF_NEAR_TIE = 2 * ODDS * (1 - ODDS)


def traffic(random: np.random.Generator, per_day: int, flip_rate: Array, together: int) -> Array:
    """Scored, flipped and flagged steps at each look. Steps come in runs, which are near-ties throughout."""
    runs = random.poisson(per_day / DAY / together, len(flip_rate))
    near_ties = random.binomial(runs, flip_rate / FLIP_OF_NEAR_TIE) * together
    look = np.repeat(np.arange(len(flip_rate)), near_ties)
    majority = random.binomial(K, ODDS, len(look))
    flips = 2 * majority * (K - majority) / (K * (K - 1))
    sums = [np.bincount(look, weights, len(flip_rate)) for weights in (flips, flips > 0)]
    return np.array([runs * together, *sums], float)


def firing(counts: Array) -> NDArray[np.bool_]:
    """For each look after the warm-up."""
    total = np.cumsum(counts, axis=1)
    now = np.arange(WARM_UP, counts.shape[1])
    regressed = np.zeros((2, len(now)), bool)
    needed = np.ones(len(now), bool)
    inflation = np.sqrt(_dispersion(counts, now))
    for window in WINDOWS:
        end = now if window == HOUR else now - now % HOUR
        start = now - now % HOUR - window
        recent = total[:, end] - total[:, end - window]
        past = total[:, start] - total[:, start - BASELINE]
        z = 2 * (_angle(recent) - _angle(past)) / np.sqrt(1 / (recent[0] + 0.5) + 1 / (past[0] + 0.5))
        rise = recent[1:] / np.maximum(recent[0], 1) - past[1:] / np.maximum(past[0], 1)
        enough = (recent[0] >= LEAST_RECENT) & (past[0] >= LEAST_BASELINE) & (recent[1:] >= LEAST_UNSTEADY)
        regressed |= needed & enough & (z / inflation >= LEAST_Z) & (rise >= LEAST_RISE)
        needed &= recent[0] < AMPLE
    return np.append(False, (regressed[:, 1:] & regressed[:, :-1]).any(axis=0))


def _dispersion(counts: Array, now: NDArray[np.int_]) -> Array:
    hours = counts.reshape(3, -1, HOUR).sum(axis=2)
    total = np.cumsum([*hours, *(hours[1:] ** 2 / np.maximum(hours[0], 1)), hours[0] > 0], axis=1)
    end = (now - DAY) // HOUR - 1
    week = total[:, end] - total[:, end - BASELINE // HOUR]
    share = week[1:3] / np.maximum(week[0], 1)
    expected = share * (1 - share) * (week[5] - 1)
    pearson = np.divide(week[3:5] - share * week[1:3], expected, np.full_like(share, 3), where=expected > 0)
    return np.asarray(np.clip(pearson, 1, 10))


def _angle(counts: Array) -> Array:
    return np.asarray(np.arcsin(np.sqrt((counts[1:] + 3 / 8) / (counts[0] + 3 / 4))))


def false_alarms(random: np.random.Generator, per_day: int, together: int, years: int = 20) -> float:
    """Days in a year on which an alert fires, at a steady flip rate of 0.05."""
    days = [
        firing(traffic(random, per_day, np.full(WARM_UP + 365 * DAY, 0.05), together)).reshape(-1, DAY)
        for _ in range(years)
    ]
    return float(np.concatenate(days).any(axis=1).sum() / years)


def detection(random: np.random.Generator, per_day: int, after: float, trials: int = 200) -> str:
    """The share of rises from 0.05 that are found within a week, and their median delay."""
    flip_rate = np.r_[np.full(WARM_UP, 0.05), np.full(7 * DAY, after)]
    alerts = (firing(traffic(random, per_day, flip_rate, 1)) for _ in range(trials))
    delays = [alert.argmax() / HOUR for alert in alerts if alert.any()]
    return f"{len(delays) / trials:.0%}" + (f", {np.median(delays):.2g} h" if delays else "")


def main() -> None:
    random = np.random.default_rng(0)
    print("| Scored steps a day | False days a year | In threes | To 0.10 | To 0.20 | To 0.35 |")
    for per_day in (20, 50, 200, 1_000, 20_000):
        false = [f"{false_alarms(random, per_day, together):.2f}" for together in (1, 3)]
        found = [detection(random, per_day, after) for after in (0.10, 0.20, 0.35)]
        print(f"| {per_day:,} | {' | '.join(false + found)} |")


if __name__ == "__main__":
    main()
