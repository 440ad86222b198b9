"""Hands queued steps to the workers: the services take turns, each within its share of the budget."""

import random
from collections.abc import Callable
from functools import partial
from math import ceil

from ..budget import Terms
from ..pipeline.sampling import Load
from ..settings import Settings
from ..store import Transaction
from ..store.tables import queue
from ..store.tables.queue import Job


class Dispatcher:
    """Leases only what can be paid for, so that no worker's room is taken up by steps that wait for tokens.

    `load` gives the latest shares. It is used in the store's one writing thread.
    """

    def __init__(self, settings: Settings, load: Callable[[], Load]) -> None:
        self._k, self._terms, self._latest = settings.k, Terms(settings), load
        self._load: Load | None = None
        self._taken: dict[str, float] = {}  # By service: the expected cost of its leases.

    def claim(self, tx: Transaction, endpoint: str, most: int) -> list[Job]:
        if (load := self._latest()) is not self._load:
            self._load = load
            self._taken = {service: backlog.leased for service, backlog in load.backlogs.items()}
        waiting = [service for service, backlog in load.backlogs.items() if endpoint in backlog.endpoints]
        random.shuffle(waiting)
        jobs: list[Job] = []
        while waiting and len(jobs) < most:
            service = waiting.pop(0)
            turn = ceil((most - len(jobs)) / (len(waiting) + 1))
            claimed = queue.claim(tx, endpoint, service, turn, can_pay=partial(self._pay, load, service))
            jobs += claimed
            if len(claimed) == turn:
                waiting.append(service)
        return jobs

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
        return can_pay
