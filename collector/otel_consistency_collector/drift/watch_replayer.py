"""Getting answers for one pass of a watch. An error, an outage or a cached reply is no answer."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from ..budget import Budget, StoredBucket
from ..model import IncompleteRequestError, Mode, Request, Skip, Unavailable
from ..model.ids import printable
from ..replay import Replayed, Replayer, Wait
from ..replay.draw import BUDGET_WAIT
from ..replay.outgoing import may_use_n
from ..replay.retry import RetryPolicy
from ..store.tables.probes import Draw

T = TypeVar("T")

_AT_ONCE = 8  # Replays. Each holds a reservation while it waits for the endpoint.
_LONGEST_PAUSE = 60  # Seconds for which a replay waits for an endpoint in trouble.
_LONGEST_NOTE = 100


async def each_of(items: Iterable[T], replay: Callable[[T], Awaitable[None]]) -> None:
    remaining = iter(items)

    async def work() -> None:
        for item in remaining:
            await replay(item)

    async with asyncio.TaskGroup() as group:
        for _ in range(_AT_ONCE):
            group.create_task(work())


class WatchReplayer:
    """Replays for one pass, which began at `began`. Passes are `interval` seconds apart."""

    def __init__(
        self, replayer: Replayer, bucket: StoredBucket, *, endpoint: str, began: float, interval: float
    ) -> None:
        self.began = began
        self.available = bucket.available
        self.ran_out = False  # The budget has turned a replay down.
        self._replayer = replayer
        self._endpoint = replayer.endpoint(endpoint)
        self._retry = RetryPolicy(attempts=2, longest_pause=min(_LONGEST_PAUSE, interval / 10))
        self._budget = Budget(bucket)

    def honours_n(self, request: Request) -> bool:
        if self._endpoint is None or self._replayer.avoids_n(self._endpoint, request.model):
            return False
        return may_use_n(self.adapt(request), Mode.FAITHFUL)

    def adapt(self, request: Request) -> Request:
        """The request in the API that it will be sent in."""
        with suppress(IncompleteRequestError):  # Its replay is then skipped.
            return self._endpoint.adapt(request) if self._endpoint else request
        return request

    async def replay(
        self,
        service: str,
        request: Request,
        *,
        k: int,
        output_tokens: int,
        independent: bool = False,
        is_trial: bool = False,
    ) -> Replayed | Skip | Wait:
        # The settings may have changed since the step was scored, and keep this service's prompts away.
        if self._endpoint is None or not self._endpoint.serves(service, request):
            return Skip.NO_ENDPOINT
        try:
            result = await self._replayer.replay(
                self._endpoint,
                request,
                k=k,
                budget=self._budget,
                independent=independent,
                output_tokens=output_tokens,
                is_trial=is_trial,
                retry=self._retry,
            )
        except Unavailable:  # The store is away, which must not cost the pass its other answers.
            return Skip.BUDGET
        self.ran_out |= result in (Skip.TOO_COSTLY, Skip.NO_PRICE, BUDGET_WAIT)
        return result

    def draw_of(self, replayed: Replayed) -> Draw:
        first, *others = (candidate.essence() for candidate in replayed.candidates)
        model, fingerprint = (
            printable(each, _LONGEST_NOTE) for each in (replayed.served_model, replayed.fingerprint)
        )
        return Draw(self.began, first, model, fingerprint, tuple(others))
