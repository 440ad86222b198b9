"""Learns from second runs which flips do harm, and how often a run fails for any other reason.

After a success, a second run succeeds with chance e·∏(1 − h·flip). Sites share one h until the second runs
show that a site needs its own: a few risky sites among many harmless ones are the usual case.
"""

from dataclasses import dataclass

import numpy as np

from .flips import Flips
from .uncertainty import Estimate, Floats, Ints, Mask

_MAX_OWN_SITES = 6
_CANDIDATE_SITES = 32
_EVIDENCE = 2.0  # The log-likelihood that a site must add, beyond the log of the number of candidates.
_ALMOST_1 = 1 - 1e-6
_RIDGE = 1e-6  # Leaves a share that the data say nothing of where it started.


@dataclass(frozen=True, slots=True)
class Harm:
    group_of_site: Ints  # 0 is the group of sites that share their h.
    shares: Floats  # Each group's h, then 1 − e.
    influence: Floats  # [task, share]
    support: float

    @property
    def by_site(self) -> Floats:
        return self.shares[self.group_of_site]

    @property
    def escape(self) -> Estimate:
        return Estimate(1 - float(self.shares[-1]), -self.influence[:, -1], self.support)


@dataclass(frozen=True, slots=True)
class _Point:
    group_of_site: Ints
    shares: Floats
    chance: Floats  # Of each second run's success.
    likelihood: float


class SecondRuns:
    """Successful replayed runs, each with the outcome of another run of its task."""

    def __init__(self, flips: Flips, won_again: Mask, weight: Floats) -> None:
        self._flips, self._won, self._weight = flips, won_again, weight

    def fit(self, task: Ints, tasks: int) -> Harm:
        """`task` numbers each run's task among all `tasks`, to which the sampling error is laid."""
        best = self._climb(self._at(np.zeros(len(self._flips.runs.sites), np.intp), np.array([0.2, 0.05])))
        for _ in range(_MAX_OWN_SITES):
            if not (better := self._with_one_more_site(best)):
                break
            best = better
        scores, information = self._derivatives(best, self._slopes(best))
        free = _free(best.shares, scores.sum(0))
        influence = np.zeros((tasks, len(free)))
        moves = np.zeros_like(scores)
        moves[:, free] = np.linalg.solve(information[np.ix_(free, free)], scores[:, free].T).T
        np.add.at(influence, task, moves)
        return Harm(best.group_of_site, best.shares, influence, float(self._weight.sum()))

    def _with_one_more_site(self, point: _Point) -> _Point | None:
        flips = self._flips
        amounts = np.bincount(flips.site, flips.chance, len(point.group_of_site)) * (point.group_of_site == 0)
        sites = np.argsort(-amounts, kind="stable")[: min(_CANDIDATE_SITES, np.count_nonzero(amounts))]
        if len(sites) < 2:
            return None
        # A score test picks the one site that is worth a full fit.
        columns = np.zeros(len(amounts), np.intp)
        columns[sites] = np.arange(1, len(sites) + 1)
        slopes = flips.slopes(point.shares[point.group_of_site], columns, len(sites) + 1)[:, 1:]
        scores, information = self._derivatives(point, slopes)
        pull = scores.sum(0) / np.sqrt(information.diagonal())
        group_of_site = point.group_of_site.copy()
        group_of_site[sites[np.argmax(np.abs(pull) if point.shares[0] > 0 else pull)]] = len(point.shares) - 1
        better = self._climb(self._at(group_of_site, np.insert(point.shares, -1, point.shares[0])))
        return better if better.likelihood - point.likelihood > _EVIDENCE + np.log(len(sites)) else None

    def _at(self, group_of_site: Ints, shares: Floats) -> _Point:
        chance = np.clip(self._flips.survival(shares[group_of_site]) * (1 - shares[-1]), 1e-12, 1 - 1e-4)
        likelihood = (self._weight * np.log(np.where(self._won, chance, 1 - chance))).sum()
        return _Point(group_of_site, shares, chance, float(likelihood))

    def _slopes(self, point: _Point) -> Floats:
        groups = len(point.shares) - 1
        slopes = self._flips.slopes(point.shares[point.group_of_site], point.group_of_site, groups)
        return np.column_stack([slopes, np.full(len(slopes), 1 / (1 - point.shares[-1]))])

    def _derivatives(self, point: _Point, slopes: Floats) -> tuple[Floats, Floats]:
        """Each run's gradient of the log-likelihood, and the Fisher information."""
        scale = self._weight / (1 - point.chance)
        information = np.einsum("ri,rj->ij", slopes * (scale * point.chance)[:, None], slopes)
        scores = slopes * (scale * (point.chance - self._won))[:, None]
        return scores, information + _RIDGE * np.eye(len(information))

    def _climb(self, point: _Point) -> _Point:
        """Fisher scoring, with every share kept between 0 and 1."""
        for _ in range(50):
            scores, information = self._derivatives(point, self._slopes(point))
            gradient = scores.sum(0)
            free = _free(point.shares, gradient)
            step = np.zeros(len(free))
            step[free] = np.linalg.solve(information[np.ix_(free, free)], gradient[free])
            step /= max(1.0, float(np.abs(step).max()))
            shares = (np.clip(point.shares + step / 2**halved, 0, _ALMOST_1) for halved in range(12))
            tried = (self._at(point.group_of_site, each) for each in shares)
            better = next((each for each in tried if each.likelihood > point.likelihood), point)
            if better.likelihood - point.likelihood < 1e-5:
                return better
            point = better
        return point


def _free(shares: Floats, gradient: Floats) -> Mask:
    """The shares that are not pressed against a bound."""
    return ~(((shares <= 0) & (gradient <= 0)) | ((shares >= _ALMOST_1) & (gradient >= 0)))
