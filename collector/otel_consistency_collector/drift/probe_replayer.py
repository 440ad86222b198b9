"""Getting answers for probes. An error, an outage or a cached reply is no answer."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from ..model import Budget, Skip, Unavailable, Usage
from ..model.ids import printable
from ..replay import Replayed, Wait
from ..runtime import Runtime
from ..store.tables.probes import Draw
from .findings import Track

_AT_ONCE = 8  # Probes. Each holds a reservation while it waits for the endpoint.
_LONGEST_PAUSE = 60  # Seconds for which a probe waits for an endpoint in trouble.
_LONGEST_NOTE = 100


class ProbeReplayer:
    """Serves one pass, which began at `began`."""

    def __init__(self, runtime: Runtime, endpoint: str, began: float) -> None:
        self._replayer = runtime.replayer
        self._endpoint = runtime.replayer.endpoint(endpoint)
        self._began = began
        self._longest_pause = min(_LONGEST_PAUSE, runtime.settings.probe_interval / 10)
        self._budget = _WaitingBudget(runtime.budget("probes"), runtime.settings.probe_interval / 2)

    async def draw(self, tracks: Sequence[Track], k: int) -> dict[int, list[Draw]]:
        """Up to k answers, by probe. A failure has no entry, and a cached reply an empty one."""
        drawn: dict[int, list[Draw]] = {}
        remaining = iter(tracks)

        async def work() -> None:
            for track in remaining:
                result, probe = await self._replay(track, k), track.probe
                if isinstance(result, Replayed):
                    drawn[probe.id] = self._draws(result)
                    probe.cost = round(0.75 * probe.cost + 0.25 * result.usage.total / k)
                elif result is Skip.CACHED:
                    drawn[probe.id] = []

        async with asyncio.TaskGroup() as group:
            for _ in range(_AT_ONCE):
                group.create_task(work())
        return drawn

    def _draws(self, replayed: Replayed) -> list[Draw]:
        notes = (
            printable(replayed.served_model, _LONGEST_NOTE),
            printable(replayed.fingerprint, _LONGEST_NOTE),
        )
        return [Draw(self._began, candidate.essence(), *notes) for candidate in replayed.candidates]

    async def _replay(self, track: Track, k: int, may_pause: bool = True) -> Replayed | Skip | Wait:
        # The settings may have changed since the probe was chosen, and keep this service's prompts away.
        if self._endpoint is None or not self._endpoint.serves(track.probe.service, track.request):
            return Skip.NO_ENDPOINT
        result = await self._replayer.replay(
            self._endpoint,
            track.request,
            k=k,
            budget=self._budget,
            independent=True,
            output_tokens=track.probe.output_tokens,
        )
        if may_pause and isinstance(result, Wait) and result.seconds <= self._longest_pause:
            await asyncio.sleep(result.seconds)
            return await self._replay(track, k, may_pause=False)
        return result


class _WaitingBudget:
    """Live steps can keep the bucket low, so a pass waits for its tokens, until its time is up."""

    def __init__(self, budget: Budget, seconds: float) -> None:
        self._budget = budget
        self._deadline = monotonic() + seconds
        self._line = asyncio.Lock()
        self.capacity = budget.capacity

    async def reserve(self, tokens: int) -> bool:
        async with self._line:
            with suppress(Unavailable):
                while not (reserved := await self._budget.reserve(tokens)) and monotonic() < self._deadline:
                    await asyncio.sleep(0.25)
                return reserved
        return False

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        await self._budget.settle(reserved, used, model)
