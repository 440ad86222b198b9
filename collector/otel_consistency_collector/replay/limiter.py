"""An endpoint's rate limiter and circuit breaker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from math import ceil
from time import monotonic

from .reply import EndpointFailure
from .results import Wait, WaitCause

# The first pause in seconds, which doubles up to the longest.
PAUSES = {
    WaitCause.RATE_LIMIT: (0.5, 30.0),
    WaitCause.QUOTA: (5.0, 60.0),
    WaitCause.AUTH: (5.0, 60.0),
    WaitCause.UNREACHABLE: (0.5, 8.0),
    WaitCause.SERVER_ERROR: (0.5, 8.0),
    WaitCause.GARBAGE: (0.5, 8.0),
}
_IN_A_ROW = 3  # Sporadic failures that pause the endpoint.
# After a pause one request tries the endpoint, and the next follows only if that one takes this long.
_TRIAL_SECONDS = 30.0


class EndpointLimiter:
    """Admits requests within the limits of concurrency and rate, and pauses an endpoint that fails."""

    def __init__(self, concurrency: int, per_minute: float | None) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        self._flex_slots = asyncio.Semaphore(concurrency)  # Apart, since one may be held for many minutes.
        # Held by a step that sends one prompt several times. With more at once, a low rate would spread each
        # one's requests over longer than the provider caches its prompt.
        self.few_steps = asyncio.Semaphore(ceil(per_minute / 3)) if per_minute else nullcontext()
        self._spacing = 60 / per_minute if per_minute else 0
        self._turn = asyncio.Lock()
        self._next_start = 0.0
        self._failures = 0  # In a row.
        self._pauses = 0  # In a row.
        self._cause: WaitCause | None = None  # Set from a pause until the endpoint answers again.
        self._paused_at = 0.0
        self._paused_until = 0.0
        self._trial_until = 0.0
        self._news = asyncio.Event()

    @property
    def is_failing(self) -> bool:
        """Whether the endpoint was paused and has not answered since."""
        return self._cause is not None

    @property
    def pause(self) -> Wait | None:
        left = self._paused_until - monotonic()
        return Wait(left, self._cause) if self._cause and left > 0 else None

    @asynccontextmanager
    async def admit(self, longest_pause: float, *, flex: bool = False) -> AsyncIterator[Wait | None]:
        """Hold a slot for one request, or yield a Wait that is longer than `longest_pause` seconds."""
        async with self._flex_slots if flex else self._slots:
            yield await self._clearance(longest_pause)

    def record(self, outcome: object, started: float) -> None:
        """Learn from a request that was sent at `started`."""
        now = monotonic()
        if started < self._paused_at:  # It left before the pause, so all it can add is a longer Retry-After.
            if isinstance(outcome, EndpointFailure) and self._cause:
                self._paused_until = max(self._paused_until, now + outcome.retry_after)
            return
        if not isinstance(outcome, EndpointFailure):
            self._failures, self._pauses, self._cause = 0, 0, None
        else:
            self._failures += 1
            if not outcome.cause.is_sporadic or outcome.retry_after or self._failures >= _IN_A_ROW:
                first, longest = PAUSES[outcome.cause]
                seconds = outcome.retry_after or min(first * 2 ** min(self._pauses, 16), longest)
                self._cause, self._paused_at, self._paused_until = outcome.cause, now, now + seconds
                self._pauses += 1
        self._trial_until = 0
        self._news.set()

    async def _clearance(self, longest_pause: float) -> Wait | None:
        while not (wait := await self._recovery(monotonic() + longest_pause)):
            if await self._pace():
                break
        return wait

    async def _recovery(self, deadline: float) -> Wait | None:
        while self._cause:
            now = monotonic()
            if self._paused_until > deadline or now > deadline:
                return Wait(max(self._paused_until - now, 1), self._cause)
            resumes = max(self._paused_until, self._trial_until)
            if now >= resumes:
                self._trial_until = now + _TRIAL_SECONDS
                break
            self._news.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), min(resumes, deadline) - now)
        return None

    async def _pace(self) -> bool:
        """Space requests evenly, as providers enforce limits by the second. False if a pause began.

        With no limit they still leave one by one, so that none waits while a whole burst is prepared.
        """
        cleared = monotonic()
        async with self._turn:
            if self._paused_at < cleared:
                await asyncio.sleep(self._next_start - monotonic())
            if self._paused_at > cleared:
                return False
            self._next_start = monotonic() + self._spacing
            return True
