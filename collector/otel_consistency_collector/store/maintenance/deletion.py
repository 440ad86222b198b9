"""Deletion on request, after which the text is gone from the store."""

from dataclasses import dataclass

from ...model import Skip
from ...pipeline.step_counters import StepCounters
from .. import Transaction
from ..engines.base import Store
from ..tables import guidelines, probes, runs
from ..tables.labels import Labels
from ..tables.runs import RUNS
from .removal import remove_runs

_AT_A_TIME = 200


@dataclass(frozen=True, slots=True)
class Selection:
    """Runs that match any of these."""

    run_ids: tuple[str, ...] = ()
    conversations: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    traces: tuple[bytes, ...] = ()


async def delete(store: Store, selection: Selection, *, labels: Labels, replica: str = "") -> int:
    """Returns the number of runs and guidelines deleted. A message that another run also holds stays."""
    ids = sorted(await store.reading(_find, selection))
    for start in range(0, len(ids), _AT_A_TIME):
        await store.writing(_delete_runs, labels, replica, ids[start : start + _AT_A_TIME])
    others = await store.writing(_delete_the_rest, selection)
    store.checkpoint()  # The log holds earlier versions of the pages.
    return len(ids) + others


def _find(tx: Transaction, selection: Selection) -> set[int]:
    queries = [
        ("SELECT id FROM runs WHERE name IN ({}) AND name <> ''", selection.run_ids),
        ("SELECT id FROM runs WHERE conversation IN ({}) AND conversation <> ''", selection.conversations),
        ("SELECT id FROM runs WHERE agent IN ({}) AND agent <> ''", selection.agents),
        ("SELECT id FROM runs WHERE trace IN ({})", selection.traces),
        ("SELECT DISTINCT run FROM steps WHERE agent IN ({}) AND agent <> ''", selection.agents),
        ("SELECT DISTINCT run FROM steps WHERE trace IN ({})", selection.traces),
    ]
    return {id for query, values in queries for (id,) in tx.among(query, values)}


def _delete_runs(tx: Transaction, labels: Labels, replica: str, ids: list[int]) -> None:
    tx.lock(runs.LOCK)
    counters = StepCounters(tx, labels, replica)
    probes.forget(tx, ids)
    remove_runs(tx, counters, RUNS.among(tx, "id IN ({})", ids), Skip.DELETED)
    counters.save()


def _delete_the_rest(tx: Transaction, selection: Selection) -> int:
    """What can outlive its run."""
    of_agents = (
        tx.among(f"SELECT DISTINCT run FROM {table} WHERE agent IN ({{}})", selection.agents)
        for table in ("probes", "change_probes")
    )
    found = probes.forget(tx, {id for rows in of_agents for (id,) in rows}, run_names=selection.run_ids)
    return found + sum(guidelines.delete_agent(tx, agent) for agent in selection.agents)
