"""Frees the label places of idle names, and gives the busiest agents theirs.

The series of a name that lost its place end, and their counts go to series named `expired N`. N changes
whenever those do, so none of them ever rises. A sum of counters then keeps its value, and so does a sum of
their increases.
"""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ...metrics import METRICS
from ...metrics.metric import SITE
from ...settings import Settings
from .. import Transaction
from ..engines.base import Store
from ..queries import records
from ..tables import counters, labels, replicas
from ..tables.counters import CounterBuffer, Series
from ..tables.labels import AGENT, COMBINATION, OTHER, SERVICE, Labels, Place, agent_place, label_text

Owner = tuple[str, str]  # A service and one of its agents.

EXPIRED = "expired "

# Places beyond the limit. An agent must fall this far behind before it loses its own, so few change hands.
_SLACK = 0.1
_TIME_PRECISION = 0.01  # Of the idle time.


class LabelExpiry:
    """Every replica runs one, since each has a cache of the places, and counters of its own."""

    def __init__(self, store: Store, settings: Settings, *, labels: Labels, replica: str = "") -> None:
        self._store, self._labels, self._replica = store, labels, replica
        self._window, self._idle = settings.reliability_window_seconds, settings.label_idle_hours * 3600
        self._rounds_to_retire = 1
        self.named_agents: list[Owner] = []  # Those with a run in the window and series of their own.
        self.other_agents = 0

    async def enforce(self) -> None:
        agents = await self._store.reading(self._busiest_first)
        # Names that are cut to the same label can't share figures, so the busiest has it.
        owners: dict[Place, Owner] = {}
        for owner in agents:
            owners.setdefault(agent_place(*map(label_text, owner)), owner)
        places = await self._store.writing(self._reassign, list(owners), self._labels.take_used())
        self.named_agents = [owner for place, owner in owners.items() if place in places]
        self.other_agents = len(agents) - len(self.named_agents)
        if self._labels.refresh(places):
            self._rounds_to_retire = 2  # A transaction that is under way may still count under a lost name.
        if self._rounds_to_retire:
            for replica in sorted({self._replica, replicas.NOBODY}):
                await self._store.writing(retire_counters, replica)
            self._rounds_to_retire -= 1

    def _busiest_first(self, tx: Transaction) -> list[Owner]:
        return records.busiest_agents(
            tx, tx.now - self._window, lately=tx.now - self._idle, unranked_up_to=self._labels.most
        )

    def _reassign(self, tx: Transaction, agents: Sequence[Place], used: Collection[Place]) -> set[Place]:
        tx.lock(labels.LOCK)
        stored = labels.last_used(tx)
        busiest = agents[: self._labels.most]
        wanted = {*busiest, *map(_service_of, busiest)}
        # A time of 0 was never noted, and one that lies ahead is from a clock that has been corrected.
        unknown = {place for place, at in stored.items() if not 0 < at <= tx.now}
        times = stored | dict.fromkeys({*wanted, *unknown, *(stored.keys() & used)}, tx.now)
        kept = self._without_surplus(self._without_idle(times, tx.now), agents)
        kept = {place for place in kept if _parts_of(place) <= kept}
        noted = {
            place
            for place in kept
            if abs(times[place] - stored.get(place, 0)) > _TIME_PRECISION * self._idle or place in unknown
        }
        labels.remove(tx, stored.keys() - kept)
        labels.add(tx, kept - stored.keys())
        labels.note_use(tx, noted)
        return kept

    def _without_idle(self, times: Mapping[Place, float], now: float) -> dict[Place, float]:
        """A name that may come back keeps its series for longer while no other needs the place."""
        taken = Counter(place.scope for place in times)
        longest = {
            scope: self._idle if count >= self._labels.limit(scope) else max(self._idle, self._window)
            for scope, count in taken.items()
        }
        return {place: at for place, at in times.items() if now - at <= longest[place.scope]}

    def _without_surplus(self, times: Mapping[Place, float], agents: Sequence[Place]) -> set[Place]:
        """Where the busiest came late, take the places of the quietest agents, and of their services."""
        most, kept = int(self._labels.most * (1 + _SLACK)), set(times)
        for scope, ranking in ((AGENT, agents), (SERVICE, list(dict.fromkeys(map(_service_of, agents))))):
            ranks = {place: rank for rank, place in enumerate(ranking)}
            held = [place for place in times if place.scope == scope]
            held.sort(key=lambda place: (ranks.get(place, len(ranks)), -times[place]))
            kept.difference_update(held[most:])
        return kept - {place for place in kept if place.scope == AGENT and not _parts_of(place) <= kept}


def _service_of(agent: Place) -> Place:
    return Place(SERVICE, agent.value.partition("\t")[0])


def _parts_of(place: Place) -> set[Place]:
    """Return the places that one is made of, and goes with."""
    if place.scope == COMBINATION:
        return set(labels.places_of(dict(zip(SITE, json.loads(place.value), strict=True))))
    return {_service_of(place)} if place.scope == AGENT else set()


def retire_counters(tx: Transaction, replica: str) -> None:
    """End a replica's series whose names hold no place, and keep their counts in the `expired` series."""
    # In this order, since a series is committed with its places.
    series, places = counters.read(tx, replica), labels.last_used(tx)
    earlier = {each: number for each in series if (number := _expiry_number(each))}
    lost = [
        each
        for each in series.keys() - earlier.keys()
        if not all(place in places for place in labels.places_of(_by_name(each)))
    ]
    if lost:
        expired = f"{EXPIRED}{max(earlier.values(), default=0) + 1}"
        buffer = CounterBuffer(replica)
        for each, value in counters.remove(tx, replica, [*lost, *earlier]).items():
            buffer.add(_renamed(each, expired), value)
        buffer.save(tx)


def _by_name(series: Series) -> dict[str, str]:
    name, values = series
    metric = METRICS.get(name) or METRICS.get(name.removesuffix("_bucket"))
    return dict(zip(metric.labels, values, strict=False)) if metric else {}


def _bounded(series: Series) -> list[int]:
    return [position for position, label in enumerate(_by_name(series)) if label in SITE]


def _renamed(series: Series, expired: str) -> Series:
    """Give the last of the bounded labels that value, and the others the shared one."""
    (name, values), (*shared, last) = series, _bounded(series)
    renamed = dict.fromkeys(shared, OTHER) | {last: expired}
    return name, tuple(renamed.get(position, value) for position, value in enumerate(values))


def _expiry_number(series: Series) -> int | None:
    last = next((value for value in series[1] if value.startswith(EXPIRED)), "")
    number = last.removeprefix(EXPIRED)
    return (
        int(number) if number.isdecimal() and _bounded(series) and _renamed(series, last) == series else None
    )
