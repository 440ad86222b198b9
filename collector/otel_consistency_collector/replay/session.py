"""One endpoint as this process knows it: its client, its limiter, and what its models turned out to
accept.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from ..metrics import Meter
from ..metrics.operations import IMPLAUSIBLE_USAGE, REPLAY_REQUESTS
from ..model import Request, Skip, Usage
from ..providers.shapes import json_bytes
from .cache_detector import CacheDetector
from .endpoint import Endpoint
from .limiter import PAUSES, EndpointLimiter
from .outgoing import ParameterFallback, Sent
from .prompt_cache import PromptCache
from .reply import EndpointFailure, NoReply, Outcome, Refusal, Reply, interpret

if TYPE_CHECKING:
    from .client import Client

log = logging.getLogger(__name__)

T = TypeVar("T")

OK = "ok"
RESULTS = (OK, Skip.REFUSED.value, Skip.CACHED.value, *(cause.value for cause in PAUSES))
FLEX_SECONDS = 900  # What providers advise waiting for that tier.
LONGEST_STREAM_SECONDS = 3600
_LARGEST_LEARNED_CAP = 32_768
_MODELS_REMEMBERED = 256
_SECONDS_BETWEEN_LOGS = 60


@dataclass(slots=True)
class ModelCapabilities:
    """What one model turned out to need at one endpoint."""

    prompt_cache: PromptCache
    fallbacks: set[ParameterFallback] = field(default_factory=set)
    # By how much a choice's usage lately passed our bounds: a gateway adds a prompt, or the cap is ignored.
    excess: Usage = field(default_factory=Usage)
    bills_n_once: bool = False  # It honours `n`, and charges for one prompt. A gateway may send n requests.
    cache_detector: CacheDetector = field(default_factory=CacheDetector)
    first_reply: asyncio.Event | None = None  # Set up by the first request.
    is_slow: bool = False  # A reply has outlasted our patience or a gateway's, so replies are streamed.
    last_refusal: str = ""  # Its status and codes, safe to show.
    needed_cap: int = 0  # A smaller one of ours has lately cut a reply.

    def needs_cap(self, cap: int) -> None:
        self.needed_cap = max(self.needed_cap, min(cap, _LARGEST_LEARNED_CAP))

    def replied_in(self, tokens: int) -> None:
        """Let the need fade while replies are short, so that one runaway reply is forgotten."""
        if 8 * tokens < self.needed_cap:
            self.needed_cap = self.needed_cap * 199 // 200


class EndpointSession:
    def __init__(self, endpoint: Endpoint, meter: Meter | None) -> None:
        self.endpoint = endpoint
        self.limiter = EndpointLimiter(endpoint.concurrency, endpoint.per_minute)
        self.capabilities: Callable[[str], ModelCapabilities] = lru_cache(_MODELS_REMEMBERED)(
            lambda model: ModelCapabilities(PromptCache(model))
        )
        self.news: EndpointFailure | bool = False  # Since it was last taken. True is an answer.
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

    async def post(self, request: Request, sent: Sent) -> Outcome:
        """Send one model call, which the limiter has admitted."""
        endpoint = self.endpoint
        address = endpoint.address(request.with_body(sent.body))
        content = json_bytes(endpoint.conventions.body(request, sent.body))
        read = partial(interpret, request.api, flex=sent.is_flex, streamed=sent.is_streamed)
        timeout = max(endpoint.timeout, FLEX_SECONDS) if sent.is_flex else endpoint.timeout
        return await self.send(address, content, read, timeout, streamed=sent.is_streamed)

    async def send(
        self,
        address: str,
        content: bytes,
        read: Callable[[Reply | NoReply], T],
        timeout: float,
        *,
        streamed: bool = False,
    ) -> T:
        """Send one admitted request, and tell the limiter what `read` makes of the reply.

        A stream times out when it is silent for that long.
        """
        client, started = await self.client(), monotonic()
        try:
            async with asyncio.timeout(max(timeout, LONGEST_STREAM_SECONDS) if streamed else timeout):
                reply = await client.post(address, content, silence=timeout if streamed else None)
        except TimeoutError:
            reply = NoReply(f"timed out after {monotonic() - started:.1f} s", sent=True)
        outcome, was_failing = read(reply), self.limiter.is_failing
        self.limiter.record(outcome, started)
        if not isinstance(outcome, EndpointFailure):
            self.news = self.news if self.limiter.is_failing else True
        elif self.limiter.is_failing:
            self.news = outcome
        if was_failing and not self.limiter.is_failing:
            log.info("Endpoint %s answers again.", self.endpoint.name)
        return outcome

    def report(self, outcome: Outcome, model: str, cached: bool = False) -> None:
        if isinstance(outcome, EndpointFailure):
            self._count(outcome.cause.value)
            self.warn(model, outcome.cause.value, outcome.summary, outcome.cause.advice)
        elif isinstance(outcome, Refusal) and outcome.lacks_flex_capacity:  # It is no fault of the endpoint.
            self.warn(model, "no flex capacity", outcome.summary, "The step goes to the standard tier.")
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
