"""The agents' reliability gauges, which take too long to make at a scrape."""

import asyncio
import logging
import time
from collections.abc import Iterator
from typing import NamedTuple

from .. import guidelines
from ..estimate import reliability
from ..export import reliability as reliability_gauges
from ..metrics import Reading, operations
from ..model import Unavailable
from ..settings import Settings
from ..store import Store
from ..store.maintenance import LabelExpiry
from ..store.queries import records
from ..store.tables.labels import label_text

_log = logging.getLogger(__name__)

_STALLED_SECONDS = 120  # With no agent done for this long, all figures are left out.


class _Estimate(NamedTuple):
    at: float
    runs_hash: int
    readings: list[Reading]


class Estimates:
    """Makes every named agent's figures, in rounds. The last round's stand however long the next takes."""

    def __init__(self, store: Store, settings: Settings, labels: LabelExpiry) -> None:
        self._store, self._settings, self._labels = store, settings, labels
        self._by_agent: dict[tuple[str, str], _Estimate] = {}
        self._progressed = time.monotonic()
        self._faulty: set[tuple[str, str]] = set()

    async def renew(self) -> None:
        agents, made = self._labels.named_agents, {}
        self._faulty.intersection_update(agents)
        for owner in agents:
            try:
                made[owner] = await asyncio.to_thread(self._estimate, owner)
            except Unavailable:
                raise
            except Exception:
                if owner not in self._faulty:
                    self._faulty.add(owner)
                    _log.exception("Agent %r has no figures, by a fault of ours. Please report this.", owner)
            self._progressed = time.monotonic()
        self._by_agent = made

    def _estimate(self, owner: tuple[str, str]) -> _Estimate:
        settings, at = self._settings, time.time()
        with self._store.read() as tx:
            runs = records.of_agent(tx, *owner, tx.now - settings.reliability_window_seconds)
        runs_hash, last = hash(tuple(runs)), self._by_agent.get(owner)
        if last and last.runs_hash == runs_hash:
            return last._replace(at=at)
        service, agent = map(label_text, owner)
        report = reliability(runs, settings.reported_ks, target=settings.completion_target)
        readings = [
            *reliability_gauges.readings(service, agent, report),
            *guidelines.trial_readings(service, agent, runs, settings),
        ]
        return _Estimate(at, runs_hash, readings)

    def readings(self) -> Iterator[Reading]:
        yield Reading(operations.AGENTS, ("own",), len(self._labels.named_agents))
        yield Reading(operations.AGENTS, ("shared",), self._labels.other_agents)
        if estimates := list(self._by_agent.values()):
            yield Reading(operations.ESTIMATED_AT, (), min(estimate.at for estimate in estimates))
        if time.monotonic() - self._progressed <= _STALLED_SECONDS:
            for estimate in estimates:
                yield from estimate.readings
