"""Getting answers for probes. An error, an outage or a cached reply is no answer."""

import asyncio
from collections.abc import Sequence

from ..budget import Bucket, Budget
from ..model import Skip, Unavailable
from ..model.ids import printable
from ..replay import Replayed, Replayer, Wait
from ..replay.retry import RetryPolicy
from ..store.tables.probes import Draw
from .findings import Track

_AT_ONCE = 8  # Probes. Each holds a reservation while it waits for the endpoint.
_LONGEST_PAUSE = 60  # Seconds for which a probe waits for an endpoint in trouble.
_LONGEST_NOTE = 100


class ProbeReplayer:
    """Replays probes for one pass, which began at `began`. Passes are `interval` seconds apart."""

    def __init__(
        self, replayer: Replayer, bucket: Bucket, *, endpoint: str, began: float, interval: float
    ) -> None:
        self._replayer = replayer
        self._endpoint = replayer.endpoint(endpoint)
        self._began = began
        self._retry = RetryPolicy(attempts=2, longest_pause=min(_LONGEST_PAUSE, interval / 10))
        # Live steps can keep the bucket low, so a pass waits for its tokens.
        self._budget = Budget(bucket, wait_seconds=interval / 2)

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

    async def _replay(self, track: Track, k: int) -> Replayed | Skip | Wait:
        # The settings may have changed since the probe was chosen, and keep this service's prompts away.
        if self._endpoint is None or not self._endpoint.serves(track.probe.service, track.request):
            return Skip.NO_ENDPOINT
        try:
            return await self._replayer.replay(
                self._endpoint,
                track.request,
                k=k,
                budget=self._budget,
                independent=True,
                output_tokens=track.probe.output_tokens,
                retry=self._retry,
            )
        except Unavailable:  # The store is away, which must not cost the pass its other answers.
            return Skip.BUDGET
