"""Bounds metric labels: a name that holds a place is its own value, on every replica, and the rest share one.

Free places go to the first names seen. `maintenance.label_expiry` frees them again.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...model.ids import printable
from ..engines.base import Transaction

LOCK = "labels"  # Held by whoever gives or frees a place.

OTHER = "other"
UNKNOWN = "unknown"

SERVICE, AGENT, MODEL, COMBINATION = "service", "agent", "model", "combination"  # Scopes.

_LONGEST = 100
_SITES_PER_VALUE = 10  # Bounds the combinations too, which the limits of single labels would not.


class Place(NamedTuple):
    scope: str
    value: str


class Labels:
    """Admits up to `most` values in each scope, and caches those that the store holds."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._admitted: dict[str, set[str]] = {}
        self._used: set[Place] = set()
        self._locked: WeakKeyDictionary[Transaction, dict[str, set[str]]] = WeakKeyDictionary()

    def agent(self, tx: Transaction, service: str, agent: str) -> tuple[str, str]:
        """Return the values for `metrics.metric.AGENT`."""
        service, agent = self.value(tx, SERVICE, service), label_text(agent)
        # Under a shared service, agents of one name would pass for one agent.
        return service, agent if service != OTHER and self._admit(tx, agent_place(service, agent)) else OTHER

    def cached_agent(self, service: str, agent: str) -> tuple[str, str] | None:
        """Return the same without the store, or None if only the store can tell."""
        service, agent = label_text(service), label_text(agent)
        if not (has_place := self._cached(Place(SERVICE, service))):
            return None if has_place is None else (OTHER, OTHER)
        has_place = self._cached(agent_place(service, agent))
        return None if has_place is None else (service, agent if has_place else OTHER)

    def site(self, tx: Transaction, service: str, agent: str, model: str, site: str) -> tuple[str, ...]:
        """Return the values for `metrics.metric.SITE`."""
        owner = self.agent(tx, service, agent)
        labels = (*owner, self.value(tx, MODEL, model), self.value(tx, scope_within("site", *owner), site))
        fits = self._admit(tx, Place(COMBINATION, json.dumps(labels)))
        return labels if fits else (owner[0], OTHER, OTHER, OTHER)

    def preload(self, tx: Transaction, sites: Collection[tuple[str, ...]]) -> None:
        """Read at once all that `site` may need of the store for these services, agents, models and sites."""
        scopes = set()
        for service, agent, *_ in (names for names in sites if not self._has_cached(*names)):
            service, agent = label_text(service), label_text(agent)
            owners = (service, agent), (service, OTHER), (OTHER, OTHER)
            scopes |= {SERVICE, AGENT, MODEL, COMBINATION, *(scope_within("site", *each) for each in owners)}
        self._read(tx, scopes)

    def _has_cached(self, service: str, agent: str, model: str, site: str) -> bool:
        if (owner := self.cached_agent(service, agent)) is None:
            return False
        labels = [*owner]
        for place in Place(MODEL, label_text(model)), Place(scope_within("site", *owner), label_text(site)):
            if (has_place := self._cached(place)) is None:
                return False
            labels.append(place.value if has_place else OTHER)
        return self._cached(Place(COMBINATION, json.dumps(labels))) is not None

    def _read(self, tx: Transaction, scopes: set[str]) -> dict[str, set[str]]:
        """Return the values by scope, which no other transaction can change until this one ends."""
        if (held := self._locked.get(tx)) is None:
            held = self._locked[tx] = {}
            tx.after_commit.append(partial(self._remember, held))
        if unread := scopes - held.keys():
            tx.send_lock(LOCK)
            held.update(values_in(tx, unread))
        return held

    def _remember(self, admitted: Mapping[str, set[str]]) -> None:
        self._admitted.update(admitted)

    def value(self, tx: Transaction, scope: str, value: str) -> str:
        value = label_text(value)
        return value if self._admit(tx, Place(scope, value)) else OTHER

    def limit(self, scope: str) -> int:
        return self.most * _SITES_PER_VALUE if scope == COMBINATION else self.most

    def take_used(self) -> set[Place]:
        """Return the places that were used since the last call."""
        used, self._used = self._used, set()
        return used.copy()  # Another thread may still be adding to it.

    def refresh(self, places: Collection[Place]) -> bool:
        """Replace the cache, and return whether it held a place that is gone."""
        admitted: dict[str, set[str]] = defaultdict(set)
        for scope, value in places:
            admitted[scope].add(value)
        before, self._admitted = self._admitted.copy(), dict(admitted)
        return any(values - admitted[scope] for scope, values in before.items())

    def _cached(self, place: Place) -> bool | None:
        admitted = self._admitted.get(place.scope, ())
        if place.value in admitted:
            self._used.add(place)
            return True
        return False if len(admitted) >= self.limit(place.scope) else None

    def _admit(self, tx: Transaction, place: Place) -> bool:
        if (has_place := self._cached(place)) is not None:
            return has_place
        scope, value = place
        admitted = self._read(tx, {scope})[scope]
        if value not in admitted and len(admitted) < self.limit(scope):
            add(tx, [place])
            admitted.add(value)
        if value in admitted:
            self._used.add(place)
        return value in admitted


def label_text(value: str) -> str:
    return printable(value, _LONGEST) or UNKNOWN


def agent_place(service: str, agent: str) -> Place:
    return Place(AGENT, f"{service}\t{agent}")  # No label holds a tab.


def scope_within(label: str, service: str, agent: str) -> str:
    """Name the scope of a label whose values each agent has for itself."""
    return f"{label} of {service, agent}"


def places_of(labels: Mapping[str, str]) -> list[Place]:
    """List the places that a series with these labels rests on. The shared value needs none."""
    named = {name: value for name, value in labels.items() if value != OTHER}
    service, agent = labels.get("service_name", OTHER), labels.get("agent", OTHER)
    places = {
        "service_name": Place(SERVICE, service),
        "agent": agent_place(service, agent),
        "model": Place(MODEL, labels.get("model", OTHER)),
        "site": Place(scope_within("site", service, agent), labels.get("site", OTHER)),
    }
    found = [place for name, place in places.items() if name in named]
    if places.keys() <= labels.keys() and named.keys() & {"agent", "model", "site"}:
        found.append(Place(COMBINATION, json.dumps([labels[name] for name in places])))
    return found


def values_in(tx: Transaction, scopes: Collection[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {scope: set() for scope in scopes}
    for scope, value in tx.among("SELECT scope, value FROM label_values WHERE scope IN ({})", scopes):
        found[scope].add(value)
    return found


def last_used(tx: Transaction) -> dict[Place, float]:
    """Return every place, with the time of its last use. That is 0 until it has first been noted."""
    rows = tx.all("SELECT scope, value, used FROM label_values")
    return {Place(scope, value): used for scope, value, used in rows}


def add(tx: Transaction, places: Collection[Place]) -> None:
    tx.many("INSERT INTO label_values (scope, value) VALUES (?, ?) ON CONFLICT DO NOTHING", sorted(places))


def note_use(tx: Transaction, places: Collection[Place]) -> None:
    rows = [(tx.now, *place) for place in sorted(places)]
    tx.many("UPDATE label_values SET used = ? WHERE scope = ? AND value = ?", rows)


def remove(tx: Transaction, places: Collection[Place]) -> None:
    tx.many("DELETE FROM label_values WHERE scope = ? AND value = ?", sorted(places))
