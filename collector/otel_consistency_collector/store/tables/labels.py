"""Bounds metric labels: the first values seen keep their names, on every replica, and the rest share one."""

import json

from ...model.ids import printable
from ..engines.base import Transaction

OTHER = "other"
UNKNOWN = "unknown"

_LONGEST = 100
_SITES_PER_VALUE = 10  # Bounds the combinations too, which the limits of single labels would not.


class Labels:
    """Admits up to `most` values for each label, and caches those that the store holds."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._admitted: dict[str, set[str]] = {}

    def agent(self, tx: Transaction, service: str, agent: str) -> tuple[str, str]:
        """Return the values for `metrics.metric.AGENT`."""
        service = self.value(tx, "service", service)
        return service, self.value(tx, f"agent of {service}", agent)

    def site(self, tx: Transaction, service: str, agent: str, model: str, site: str) -> tuple[str, ...]:
        """Return the values for `metrics.metric.SITE`."""
        owner = self.agent(tx, service, agent)
        labels = (*owner, self.value(tx, "model", model), self.value(tx, f"site of {owner}", site))
        fits = self._admit(tx, "combination", json.dumps(labels), self._most * _SITES_PER_VALUE)
        return labels if fits else (owner[0], OTHER, OTHER, OTHER)

    def value(self, tx: Transaction, scope: str, value: str) -> str:
        value = label_text(value)
        return value if self._admit(tx, scope, value, self._most) else OTHER

    def _admit(self, tx: Transaction, scope: str, value: str, most: int) -> bool:
        admitted = self._admitted.get(scope, set())
        if value in admitted or len(admitted) >= most:
            return value in admitted
        admitted = {value for (value,) in tx.all("SELECT value FROM label_values WHERE scope = ?", scope)}
        if value not in admitted and len(admitted) < most:
            tx.execute("INSERT INTO label_values VALUES (?, ?) ON CONFLICT DO NOTHING", scope, value)
            admitted.add(value)
        tx.after_commit.append(lambda: self._admitted.update({scope: admitted}))
        return value in admitted


def label_text(value: str) -> str:
    return printable(value, _LONGEST) or UNKNOWN
