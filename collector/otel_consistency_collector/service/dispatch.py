"""Hands queued steps to the workers: the services take turns, each within its share of the budget."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil

from ..budget import Terms
from ..pipeline.sampling import Load
from ..settings import Settings
from ..store import Transaction
from ..store.tables import queue
from ..store.tables.queue import Job

_LONGEST_WAIT = 0.25  # Days of a service's share.


class Dispatcher:
    """Leases only what can be paid for, so that no worker's room is taken up by steps that wait for tokens.

    `load` gives the latest shares. It is used in the store's one writing thread.
    """

    def __init__(self, settings: Settings, load: Callable[[], Load]) -> None:
        self._k, self._terms, self._latest = settings.k, Terms(settings), load
        self._load: Load | None = None
        self._taken: dict[str, float] = {}  # By service: the expected cost of its leases.
        self._out_of_budget: set[str] = set()

    def claim(self, tx: Transaction, endpoint: str, most: int) -> list[Job]:
        if (load := self._latest()) is not self._load:
            self._load, self._out_of_budget = load, set()
            self._taken = {service: backlog.leased for service, backlog in load.backlogs.items()}
        waiting = [service for service, backlog in load.backlogs.items() if endpoint in backlog.endpoints]
        random.shuffle(waiting)
        jobs: list[Job] = []
        while waiting and len(jobs) < most:
            service = waiting.pop(0)
            turn = ceil((most - len(jobs)) / (len(waiting) + 1))
            claimed = queue.claim(tx, endpoint, service, turn, can_pay=partial(self._pay, load, service))
            claimed = claimed or self._shed(tx, load, endpoint, service, turn)
            jobs += claimed
            if len(claimed) == turn:
                waiting.append(service)
        return jobs

    def _shed(self, tx: Transaction, load: Load, endpoint: str, service: str, most: int) -> list[Job]:
        """Lease the end of a backlog that its share has run out on, and would take days to pay for.

        A burst is queued before its true cost is known, which without `n` is k times as much.
        """
        share = load.shares[service]
        if share.correction is None or self._taken[service] or service not in self._out_of_budget:
            return []
        kept = (share.allowance + _LONGEST_WAIT * share.per_day) / share.correction
        first = queue.first_behind(tx, service, kept) if load.backlogs[service].cost > kept else None
        if first is None:
            return []
        jobs = queue.claim(tx, endpoint, service, most, can_pay=lambda cost: True, from_id=first)
        return [replace(job, is_shed=True) for job in jobs]

    def _pay(self, load: Load, service: str, cost: int) -> bool:
        share, taken = load.shares[service], self._taken[service]
        if share.correction is None:  # Its steps may yet cost k times what was expected.
            room = min(share.allowance, self._terms.largest_share) / self._k
        else:
            room = share.allowance / share.correction
        # One step may go ahead on less than the worst, or than more than a share can ever hold.
        least = min(cost * (share.correction or 1), self._terms.capacity / 2)
        can_pay = taken + cost <= room or (not taken and least <= share.allowance)
        self._taken[service] += cost * can_pay
        if not can_pay:
            self._out_of_budget.add(service)
        return can_pay
