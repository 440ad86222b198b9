"""Figures over a whole window. On a large store they take longer than a page may, so they are kept."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Generic, Protocol, TypeVar

from ..estimate import Reliability, reliability
from ..guidelines.statistics.trial import Arms, trial
from ..patterns import Scope
from ..patterns.causes import Cause, cause
from ..patterns.costs import costs
from ..settings import Settings
from ..store import Store, Transaction
from ..store.queries import browsing, records
from ..store.queries.browsing import OutcomeSums, ScoreSums
from ..store.tables.patterns import rulings
from .queries import WINDOWS

SMALL = 5000  # Steps and runs. Figures over no more than this are made afresh for every request.
_AGENT_SIZE = 500  # What a report costs, in steps, however few it covers.
_RUNS_TO_A_STEP = 10  # Runs that add nothing to a figure must still be passed over.
_FRESH_SECONDS = 15
_MOST_POINTS = 48
_MOST_CAUSES = 32
_PERIODS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14_400, 21_600, 43_200, 86_400)


@dataclass(frozen=True, slots=True)
class Sums:
    as_of: float
    period: int  # Seconds. It suits the time that has data, which may be far less than the window.
    scores: list[ScoreSums]
    outcomes: list[OutcomeSums]
    size: int


@dataclass(frozen=True, slots=True)
class Reports:
    as_of: float
    by_agent: dict[tuple[str, str], Reliability]
    trials: dict[tuple[str, str], list[Arms]]
    size: int


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


T = TypeVar("T", bound=_Sized)
V = TypeVar("V")


class CachedQuery(Generic[T]):
    def __init__(self, store: Store, make: Callable[[Transaction], T]) -> None:
        self._store, self._make = store, make
        self._value: T | None = None
        self._stale_at = 0.0
        self._renewal: asyncio.Task[T] | None = None

    async def get(self) -> T:
        """A large value is returned as it is, and renewed for the next caller."""
        if self._value is None:
            return await asyncio.shield(self.renew())
        if self._value.size <= SMALL:
            return await self._remake()
        if time.monotonic() > self._stale_at:
            self.renew(after=0.5)  # Once this page is out, so as not to slow it.
        return self._value

    def renew(self, after: float = 0) -> asyncio.Task[T]:
        if self._renewal is None or self._renewal.done():
            self._renewal = asyncio.create_task(self._remake(after))
            # Where nobody waits, a store that is away is reported by the page's other queries.
            self._renewal.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._renewal

    def stop(self) -> None:
        if self._renewal:
            self._renewal.cancel()

    async def _remake(self, after: float = 0) -> T:
        await asyncio.sleep(after)
        began = time.monotonic()
        self._value = value = await self._store.reading(self._make)
        self._stale_at = began + max(_FRESH_SECONDS, 20 * (time.monotonic() - began))
        return value


@dataclass(frozen=True, slots=True)
class _Ruled(Generic[V]):
    value: V
    rulings: int
    size: int


class RuledQuery(Generic[V]):
    """As `CachedQuery`, but a same-decision rule, made on any replica, shows at once."""

    def __init__(self, store: Store, make: Callable[[Transaction], V], size: Callable[[V], int]) -> None:
        def ruled(tx: Transaction) -> _Ruled[V]:
            return _Ruled(value := make(tx), rulings(tx), size(value))

        self._store, self.cached = store, CachedQuery(store, ruled)

    async def get(self) -> V:
        found = await self.cached.get()
        if found.rulings != await self._store.reading(rulings):
            found = await asyncio.shield(self.cached.renew())
        return found.value


class Figures:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.reports = CachedQuery(store, partial(_reports, settings))
        self.sums = {
            window: CachedQuery(store, partial(_sums, seconds)) for window, seconds in WINDOWS.items()
        }
        self.costs = CachedQuery(store, partial(costs, settings=settings))
        self.cause = lru_cache(_MOST_CAUSES)(partial(_cause, store))

    async def renew(self) -> None:
        await self.reports.renew()
        for sums in self.sums.values():
            await sums.renew()
        await self.costs.renew()

    def stop(self) -> None:
        self.reports.stop()
        self.costs.stop()
        for sums in self.sums.values():
            sums.stop()


def _cause(store: Store, scope: Scope, seconds: int, pattern: str = "") -> RuledQuery[Cause]:
    def make(tx: Transaction) -> Cause:
        return cause(tx, replace(scope, since=tx.now - seconds), pattern)

    return RuledQuery(store, make, lambda found: found.steps)


def _sums(seconds: int, tx: Transaction) -> Sums:
    since = tx.now - seconds
    span = tx.now - (browsing.earliest(tx, since) or tx.now)
    period = next(period for period in _PERIODS if period * _MOST_POINTS >= span)
    scores, outcomes = browsing.score_sums(tx, since, period), browsing.outcome_sums(tx, since, period)
    size = sum(row.scored for row in scores) + sum(row.runs for row in outcomes)
    return Sums(tx.now, period, scores, outcomes, size + browsing.runs_at_most(tx) // _RUNS_TO_A_STEP)


def _reports(settings: Settings, tx: Transaction) -> Reports:
    since = tx.now - settings.reliability_window_seconds
    by_agent, trials, size = {}, {}, browsing.runs_at_most(tx) // _RUNS_TO_A_STEP
    most, lately = settings.max_label_values, tx.now - settings.label_idle_hours * 3600
    for owner in sorted(records.busiest_agents(tx, since, lately=lately, unranked_up_to=most)[:most]):
        if runs := records.of_agent(tx, *owner, since):
            by_agent[owner] = reliability(runs, settings.reported_ks, target=settings.completion_target)
            trials[owner] = trial(runs)
            size += _AGENT_SIZE + sum(1 + len(run.scored) for run in runs)
    return Reports(tx.now, by_agent, trials, size)
