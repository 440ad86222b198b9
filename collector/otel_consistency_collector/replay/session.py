"""One endpoint as this process knows it: its client, its limiter, and what its models turned out to
accept.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from ..metrics import Meter
from ..metrics.operations import IMPLAUSIBLE_USAGE, REPLAY_REQUESTS
from ..model import Json, Request, Skip, Usage
from ..providers.shapes import json_bytes
from .cache_detector import CacheDetector
from .endpoint import Endpoint
from .limiter import PAUSES, EndpointLimiter
from .outgoing import ParameterFallback
from .reply import EndpointFailure, NoReply, Outcome, Refusal, Reply, interpret

if TYPE_CHECKING:
    from .client import Client

log = logging.getLogger(__name__)

T = TypeVar("T")

OK = "ok"
RESULTS = (OK, Skip.REFUSED.value, Skip.CACHED.value, *(cause.value for cause in PAUSES))
_MODELS_REMEMBERED = 256
_SECONDS_BETWEEN_LOGS = 60


@dataclass(slots=True)
class ModelCapabilities:
    """What one model turned out to need at one endpoint."""

    fallbacks: set[ParameterFallback] = field(default_factory=set)
    # By how much a choice's usage lately passed our bounds: a gateway adds a prompt, or the cap is ignored.
    excess: Usage = field(default_factory=Usage)
    bills_n_once: bool = False  # It honours `n`, and charges for one prompt. A gateway may send n requests.
    cache_detector: CacheDetector = field(default_factory=CacheDetector)
    first_reply: asyncio.Event | None = None  # Set up by the first request.


class EndpointSession:
    def __init__(self, endpoint: Endpoint, meter: Meter | None) -> None:
        self.endpoint = endpoint
        self.limiter = EndpointLimiter(endpoint.concurrency, endpoint.per_minute)
        self.capabilities: Callable[[str], ModelCapabilities] = lru_cache(_MODELS_REMEMBERED)(
            lambda model: ModelCapabilities()
        )
        self._meter = meter
        self._client: Client | None = None
        self._loading = asyncio.Lock()
        self._quiet_until: dict[str, float] = {}
        for result in RESULTS:
            self._count(result, 0)
        if meter:
            meter.count(IMPLAUSIBLE_USAGE, endpoint.name, amount=0)

    async def client(self) -> "Client":
        async with self._loading:
            self._client = self._client or await asyncio.to_thread(self._load)
        return self._client

    def _load(self) -> "Client":
        from .client import Client

        return Client(self.endpoint)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def post(self, request: Request, body: Json) -> Outcome:
        """Send one model call, which the limiter has admitted."""
        address = self.endpoint.address(request.with_body(body))
        content = json_bytes(self.endpoint.conventions.body(request, body))
        return await self.send(address, content, partial(interpret, request.api))

    async def send(
        self, address: str, content: bytes, read: Callable[[Reply | NoReply], T], timeout: float = inf
    ) -> T:
        """Send one admitted request, and tell the limiter what `read` makes of the reply."""
        client, timeout, started = await self.client(), min(timeout, self.endpoint.timeout), monotonic()
        try:
            async with asyncio.timeout(timeout):
                reply = await client.post(address, content)
        except TimeoutError:
            reply = NoReply(f"timed out after {timeout:g} s", sent=True)
        outcome, was_failing = read(reply), self.limiter.is_failing
        self.limiter.record(outcome, started)
        if was_failing and not self.limiter.is_failing:
            log.info("Endpoint %s answers again.", self.endpoint.name)
        return outcome

    def report(self, outcome: Outcome, model: str, cached: bool = False) -> None:
        if isinstance(outcome, EndpointFailure):
            self._count(outcome.cause.value)
            self.warn(model, outcome.cause.value, outcome.summary, outcome.cause.advice)
        elif isinstance(outcome, Refusal):
            self._count(Skip.REFUSED.value)
        else:
            self._count(Skip.CACHED.value if cached else OK)

    def report_implausible(self, model: str, reported: Usage, charged: Usage) -> None:
        if self._meter:
            self._meter.count(IMPLAUSIBLE_USAGE, self.endpoint.name)
        summary = f"a reply reports {reported.total:,} tokens, and {charged.total:,} were charged"
        self.warn(model, "implausible usage", summary, "Check the provider's bill, and any gateway's counts.")

    def warn(self, model: str, cause: str, summary: str, advice: str) -> None:
        """Log each cause once in a while."""
        if monotonic() >= self._quiet_until.get(cause, 0):
            self._quiet_until[cause] = monotonic() + _SECONDS_BETWEEN_LOGS
            name = self.endpoint.name
            log.warning("Replay of %r at endpoint %s: %s (%s). %s", model[:80], name, cause, summary, advice)

    def _count(self, result: str, amount: int = 1) -> None:
        if self._meter:
            self._meter.count(REPLAY_REQUESTS, self.endpoint.name, result, amount=amount)
