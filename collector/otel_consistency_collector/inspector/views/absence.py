"""Why a page has nothing to show for its filters. Only what the store bears out is said."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from ...metrics import steps as metrics
from ...model.ids import printable
from ...store import Transaction
from ...store.queries import browsing
from ...store.queries.browsing import Names, is_named
from ...store.tables import runs
from ...store.tables.labels import OTHER, UNKNOWN, label_text

_PLACE = ("service", "agent", "model", "site")  # In the order of a counter's labels.


def unmatched(tx: Transaction, names: Names) -> str:
    """Say that nothing has these names, and which one is off. Empty where something has them."""
    wanted = {column: name for column, name in names.items() if name}
    if not wanted:
        return ""
    places = [dict(zip(_PLACE, labels, strict=False)) for labels, _ in browsing.counted(tx, metrics.SEEN)]
    if OTHER in wanted.values() and not browsing.has_step(tx, wanted):
        return (
            "In a metric, `other` stands for all names past `--max-label-values`. "
            "Clear that filter to see them."
        )
    places += [{"service": service, "agent": agent} for service, agent in runs.agents(tx) if service]
    if _is_known(tx, wanted, places):
        return ""
    known = defaultdict(set)
    for place in places:
        for column, name in place.items():
            known[column].add(name or UNKNOWN)
    for column, name in wanted.items():
        if len(wanted) == 1 or not _is_known(tx, {column: name}, places):
            by_spelling = {other.casefold(): other for other in sorted(known[column])}
            close = get_close_matches(name.strip().casefold(), by_spelling, n=1)
            hint = f"Did you mean {_quoted(by_spelling[close[0]])}?" if close else "Clear that filter."
            return f"Nothing in the store has the {column} {_quoted(name)}. {hint}"
    return f"No step has this {' and this '.join(wanted)} together. Clear one of those filters."


def handoff(tx: Transaction, names: Names) -> str:
    """Say that an agent began no run of its own, and whose runs it works in. Empty for any other agent."""
    service, agent = names.get("service", ""), names.get("agent", "")
    if not agent or any(is_named(s, service) and is_named(a, agent) for s, a in runs.agents(tx)):
        return ""
    hosts = browsing.hosts(tx, {"service": service, "agent": agent})
    if not hosts:
        return ""
    return (
        f"{_quoted(agent)} is reached by a handoff, in runs of {', '.join(map(_quoted, hosts[:5]))}. "
        "Outcomes and Pass^k belong to the agent that began the run."
    )


def _is_known(tx: Transaction, wanted: Names, places: Sequence[Names]) -> bool:
    """The counters know the steps that were not kept, and the steps know the names past the labels' limit."""
    labels = {column: label_text(name) for column, name in wanted.items()}
    return any(
        all(column in place and is_named(place[column], labels[column]) for column in wanted)
        for place in places
    ) or browsing.has_step(tx, wanted)


def _quoted(name: str) -> str:
    return f"`{printable(name or UNKNOWN, 80).replace('`', 'ˋ')}`"
