"""The recorded steps that guidelines are written from and tried on."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TypeVar

from .. import providers
from ..model import Comparison, Decision, Mode, Request
from ..store import Transaction
from ..store.queries import cases as queries
from ..store.tables import scores, steps
from ..store.tables.scores import SCORES
from ..store.tables.steps import STEPS, Step
from .tasks import Task

T = TypeVar("T")

MOST_STEPS = 400  # The latest of each kind are looked at.
_MOST_PRECEDENTS = 30


@dataclass(frozen=True, slots=True)
class Case:
    """A scored step. Its request is loaded only if it is chosen."""

    step: Step
    mode: Mode
    run_name: str
    task: Task
    outcome: bool | None
    candidates: Sequence[Decision]
    comparison: Comparison

    @property
    def place(self) -> tuple[str, str, str]:
        return self.step.service, self.step.agent, self.step.site

    @property
    def task_key(self) -> str:
        return self.task.key or f"run {self.step.run}"

    @property
    def choices(self) -> set[tuple[str, ...]]:
        """The sets of tools that its candidates call. A reply in words calls none."""
        return {tuple(sorted({call.name for call in found.tool_calls})) for found in self.candidates}


def cases(
    tx: Transaction,
    kind: queries.CaseKind,
    mode: Mode,
    *,
    service: str | None = None,
    agent: str | None = None,
    step: int | None = None,
) -> list[Case]:
    """List the flagged or the steady steps, the latest first."""
    rows = queries.latest(tx, kind, mode, service=service, agent=agent, step=step, limit=MOST_STEPS)
    found: list[Case] = []
    tasks: dict[int, Task] = {}
    for id, run_name, task_id, outcome in rows:
        score = SCORES.get(tx, id)
        if score and (scored := STEPS.get(tx, score.step)) and (split := scores.load_candidates(tx, score)):
            if scored.run not in tasks:
                tasks[scored.run] = Task.of(task_id, _task_text(tx, scored.run))
            found.append(Case(scored, mode, run_name, tasks[scored.run], outcome, *split))
    return found


def _task_text(tx: Transaction, run: int) -> str:
    """The last thing that the user said before the run's first step. Worked examples come before that."""
    first = queries.first_stored_step(tx, run)
    content = steps.content(tx, first) if first else None
    turns = providers.turns(content.request) if content else []
    return next((turn.text for turn in reversed(turns) if turn.role == "user" and turn.text.strip()), "")


def request_of(tx: Transaction, case: Case) -> Request | None:
    content = steps.content(tx, case.step)
    return content.request if content else None


def precedents(tx: Transaction, case: Case, peers: Iterable[Case]) -> list[tuple[Decision, bool]]:
    """What runs of the same task decided at this point, each with whether it succeeded."""
    step = case.step
    runs = {step.run, *(peer.step.run for peer in peers if peer.task.is_same(case.task))}
    if case.task.id:
        runs.update(queries.runs_of_task(tx, step.service, step.agent, case.task.id, _MOST_PRECEDENTS))
    # A run may come to one site several times, so the nth visit is compared with the nth.
    visit = queries.count_earlier_visits(tx, step)
    visits: dict[tuple[int, bool], list[int]] = defaultdict(list)
    for id, run, outcome in queries.visits(tx, runs, step.site):
        visits[run, outcome].append(id)
    outcomes = {ids[visit]: outcome for (_, outcome), ids in visits.items() if visit < len(ids)}
    made = ((steps.live_decision(other), other.id) for other in STEPS.get_many(tx, outcomes))
    return [(decision, outcomes[id]) for decision, id in made if decision]


def in_turn(items: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """One of each key, then a second of each, and so on: the head of the list is as varied as it can be."""
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return [item for item in chain.from_iterable(zip_longest(*groups.values())) if item is not None]


def one_per_task(found: Iterable[Case]) -> list[Case]:
    firsts: dict[str, Case] = {}
    for case in found:
        firsts.setdefault(case.task_key, case)
    return list(firsts.values())
