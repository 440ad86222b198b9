"""Deletion on request, after which the text is gone from the store."""

from dataclasses import dataclass

from ...model import Skip
from ...model.ids import normalize_id
from .. import Transaction
from ..engines.base import Store, chunks
from ..step_counters import StepCounters
from ..tables import guidelines, outcomes, patterns, probes, runs
from ..tables.labels import Labels
from ..tables.runs import RUNS
from .removal import remove_runs

_AT_A_TIME = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """Runs that match any of these."""

    run_ids: tuple[str, ...] = ()
    conversations: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    traces: tuple[bytes, ...] = ()

    def as_stored(self) -> "Selection":
        return Selection(
            run_ids=tuple(map(normalize_id, self.run_ids)),
            conversations=tuple(map(normalize_id, self.conversations)),
            agents=tuple(map(normalize_id, self.agents)),
            traces=self.traces,
        )


def delete(store: Store, selection: Selection, *, labels: Labels, replica: str = "") -> int:
    """Delete runs and guidelines, and return how many. A message that another run also holds stays."""
    selection = selection.as_stored()
    deleted: set[int] = set()
    sought: set[int] = set()
    while True:
        with store.read() as tx:
            ids = _find(tx, selection) - sought
        sought |= ids
        for some in chunks(sorted(ids), _AT_A_TIME):
            with store.write() as tx:
                deleted |= _delete_runs(tx, labels, replica, some)
        if ids <= deleted:  # Otherwise one may have joined another run since it was found.
            break
    with store.write() as tx:
        others = _delete_the_rest(tx, selection)
    store.checkpoint()  # The log holds earlier versions of the pages.
    return len(deleted) + others


def _find(tx: Transaction, selection: Selection) -> set[int]:
    queries = [
        ("SELECT id FROM runs WHERE name IN ({}) AND name <> ''", selection.run_ids),
        ("SELECT id FROM runs WHERE agent IN ({}) AND agent <> ''", selection.agents),
        ("SELECT id FROM runs WHERE trace IN ({})", selection.traces),
        ("SELECT DISTINCT run FROM steps WHERE agent IN ({}) AND agent <> ''", selection.agents),
        ("SELECT DISTINCT run FROM steps WHERE trace IN ({})", selection.traces),
    ]
    found = {id for query, values in queries for (id,) in tx.among(query, values)}
    return found | runs.in_conversations(tx, selection.conversations)


def _delete_runs(tx: Transaction, labels: Labels, replica: str, ids: list[int]) -> set[int]:
    tx.lock(runs.LOCK)
    counters = StepCounters(tx, labels, replica)
    probes.forget(tx, ids)
    remove_runs(tx, counters, found := RUNS.get_many(tx, ids), Skip.DELETED)
    counters.save()
    return {run.id for run in found}


def _delete_the_rest(tx: Transaction, selection: Selection) -> int:
    """Delete what can outlive its run: probes, guidelines, feedback, and outcomes that wait for it."""
    patterns.delete_agents(tx, selection.agents)
    outcomes.forget(tx, selection.run_ids, selection.conversations, selection.traces)
    of_agents = (
        tx.among(f"SELECT DISTINCT run FROM {table} WHERE agent IN ({{}})", selection.agents)
        for table in ("probes", "change_probes")
    )
    found = probes.forget(tx, {id for rows in of_agents for (id,) in rows}, run_names=selection.run_ids)
    return found + sum(guidelines.delete_agent(tx, agent) for agent in selection.agents)
