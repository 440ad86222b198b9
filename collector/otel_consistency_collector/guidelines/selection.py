"""Chooses the steps on which a guideline is verified."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model import Decision, Request
from ..patterns import SameDecisions, same_decisions
from ..replay import Endpoint, Replayer
from ..store import Store, Transaction
from ..store.tables import guidelines
from ..store.tables.guidelines import Guideline, Source
from . import recorded
from .embeddings import Matcher
from .recorded import Case, in_turn, one_per_task
from .statistics.evidence import Role
from .tasks import keys_of, source_tasks


@dataclass(frozen=True, slots=True)
class Subject:
    case: Case
    role: Role
    request: Request
    endpoint: Endpoint
    precedents: Sequence[tuple[Decision, bool]]
    same: SameDecisions  # The rules at its site.


async def subjects_for(
    guideline: Guideline, *, most: int, store: Store, replayer: Replayer, matcher: Matcher
) -> list[Subject]:
    sources, flagged, steady = await store.reading(_pool, guideline)
    tasks = source_tasks(guideline, sources)
    pool = [*flagged, *steady]
    closeness = await matcher.similarities([case.task.text for case in pool], keys_of(guideline, tasks))
    own = {case.step.id for case in pool if any(case.task.is_same(task) for task in tasks)}
    near = own | {c.step.id for c, row in zip(pool, closeness, strict=True) if row.max() >= matcher.threshold}

    written_from, sites = {source.step for source in sources}, {source.site for source in sources}
    flagged = [case for case in flagged if case.step.id in near and (not sites or case.step.site in sites)]
    # The very steps come first. Once they expire, other runs of their tasks stand in.
    flagged.sort(key=lambda case: (case.step.id not in written_from, case.outcome is None))
    from_source = one_per_task(case for case in flagged if case.step.id in own | written_from)[: most // 2]
    similar = one_per_task(case for case in flagged if case.step.id not in own | written_from)

    # A run gets the guideline at every step, so related tasks are where harm is likeliest. A step of a
    # task that is flagged at the same site in another run only looked steady.
    unsteady = {(case.task_key, case.place) for case in flagged}
    # A task that the guideline quotes would prove nothing.
    unsteady |= {(case.task_key, case.place) for case in steady if case.step.id in guideline.wording.quoted}
    distinct = {(case.task_key, case.place): case for case in reversed(steady)}
    calm = [case for key, case in reversed(distinct.items()) if key not in unsteady]
    calm = in_turn(calm, key=lambda case: (case.place, case.candidates[0]))
    calm = in_turn(calm, key=lambda case: (case.place, case.step.id in near))
    calm = in_turn(calm, key=lambda case: case.step.id in near)

    chosen = [
        *((case, Role.SOURCE) for case in from_source),
        *((case, Role.SIMILAR) for case in similar[: most - len(from_source)]),
        *((case, Role.STEADY) for case in calm[:most]),
    ]
    return await store.reading(_loaded, replayer, chosen, pool)


def _pool(tx: Transaction, guideline: Guideline) -> tuple[list[Source], list[Case], list[Case]]:
    sources = guidelines.sources(tx, [guideline.id])[guideline.id]
    flagged, steady = (
        recorded.cases(tx, kind, guideline.mode, service=guideline.service, agent=guideline.agent)
        for kind in ("flagged", "steady")
    )
    for older in {source.step for source in sources} - {case.step.id for case in flagged}:
        flagged += recorded.cases(tx, "flagged", guideline.mode, step=older)
    return sources, flagged, steady


def _loaded(
    tx: Transaction, replayer: Replayer, chosen: Sequence[tuple[Case, Role]], pool: Sequence[Case]
) -> list[Subject]:
    subjects = []
    for case, role in chosen:
        request = recorded.request_of(tx, case)
        if request and (endpoint := replayer.route(case.step.service, request)):
            peers = (peer for peer in pool if peer.place[:2] == case.place[:2])
            precedents = [] if role is Role.STEADY else recorded.precedents(tx, case, peers)
            subjects.append(
                Subject(case, role, request, endpoint, precedents, same_decisions(tx, *case.place))
            )
    return subjects
