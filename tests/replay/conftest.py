import math
from collections import Counter
from contextlib import AsyncExitStack

import pytest

from otel_consistency_collector.budget import Budget, MemoryBucket
from otel_consistency_collector.model import Usage
from otel_consistency_collector.replay import Replayer, draw, limiter
from otel_consistency_collector.settings import ReplaySettings
from tests.support.provider import simulated
from tests.support.replay import step


class WatchedBudget(Budget):
    def __init__(self, tokens):
        super().__init__(MemoryBucket(tokens))
        self.reservations, self.settlements = [], []

    async def reserve(self, model, *options):
        if hold := await super().reserve(model, *options):
            self.reservations.append(hold.usage.total)
        return hold

    async def settle(self, hold, used: Usage):
        self.settlements.append(hold.usage.total)
        await super().settle(hold, used)


class Rig:
    """A replayer with a budget and a meter to look at."""

    def __init__(self, tokens, settings):
        self.counts = Counter()
        self.budget = WatchedBudget(tokens)
        self.replayer = Replayer(ReplaySettings(**settings), self)

    def count(self, metric, *labels, amount=1):
        self.counts[labels] += amount

    async def replay(self, request=None, k=5, service="shop", **options):
        request = request or step()
        endpoint = self.replayer.route(service, request)
        return await self.replayer.replay(endpoint, request, k=k, budget=self.budget, **options)


@pytest.fixture
def provider():
    with simulated() as running:
        yield running


@pytest.fixture
async def rig(provider, monkeypatch):
    monkeypatch.setattr(draw, "_RETRY_SECONDS", 0.001)
    for cause in filter(lambda cause: cause.is_transient, limiter.WaitCause):
        monkeypatch.setitem(limiter.PAUSES, cause, (0.01, 0.02))
    rigs = []
    async with AsyncExitStack() as stack:

        def build(tokens=math.inf, **settings):
            rigs.append(Rig(tokens, {"replay_url": provider.url, **settings}))
            stack.push_async_exit(rigs[-1].replayer)
            return rigs[-1]

        yield build
    for built in rigs:
        assert sorted(built.budget.reservations) == sorted(built.budget.settlements)
