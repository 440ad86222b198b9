"""Routes a step to its endpoint and replays it there."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from .. import providers
from ..budget import Budget
from ..metrics import Meter
from ..model import IncompleteRequestError, InputError, Mode, Request, Skip, Usage
from ..settings import ReplaySettings
from . import embeddings, routing
from .configured import endpoints_of
from .draw import BUDGET_WAIT, Draw
from .endpoint import Endpoint
from .outgoing import Outgoing, ParameterFallback, may_use_n
from .output_cap import LONGEST_REPLY, cap_for, lower_cap, takes_long
from .prompt_cache import PromptCache
from .prompt_size import expected_input
from .reply import EndpointFailure
from .results import Replayed, Wait
from .retry import NO_RETRY, RetryPolicy
from .session import EndpointSession

_TYPICAL_OUTPUT_TOKENS = 100


class Replayer:
    """Replays requests at the endpoints in the settings. It belongs to one event loop.

    Building one raises InputError for a missing key or a bad CA bundle.
    """

    def __init__(self, settings: ReplaySettings, meter: Meter | None = None) -> None:
        self.endpoints = endpoints_of(settings)
        self._settings = settings
        self._sessions = {endpoint.name: EndpointSession(endpoint, meter) for endpoint in self.endpoints}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for session in self._sessions.values():
            await session.close()

    def route(self, service: str, request: Request) -> Endpoint | None:
        return routing.route(self.endpoints, service, request)

    def route_model(self, service: str, model: str) -> Endpoint | None:
        """Find the endpoint for a prompt of our own, which can be written in any API."""
        return routing.route_model(self.endpoints, service, model)

    def endpoint(self, name: str) -> Endpoint | None:
        return next((endpoint for endpoint in self.endpoints if endpoint.name == name), None)

    def take_news(self) -> dict[str, EndpointFailure | None]:
        """The endpoints that were heard of since the last call: why each is paused, or None if it answers."""
        found = {name: session.news for name, session in self._sessions.items() if session.news}
        for session in self._sessions.values():
            session.news = False
        return {name: news if isinstance(news, EndpointFailure) else None for name, news in found.items()}

    def avoids_n(self, endpoint: Endpoint, model: str) -> bool:
        """Whether the endpoint was seen to refuse or ignore `n` for this model."""
        return ParameterFallback.NO_N in self._sessions[endpoint.name].capabilities(model).fallbacks

    def last_refusal(self, endpoint: Endpoint, model: str) -> str:
        """The status and codes with which the endpoint last refused a request for this model."""
        return self._sessions[endpoint.name].capabilities(model).last_refusal

    def expected_usage(
        self,
        request: Request,
        *,
        k: int,
        mode: Mode = Mode.FAITHFUL,
        independent: bool = False,
        output_tokens: int = 0,
        request_bytes: int = 0,
        trust_n: bool = False,
    ) -> Usage:
        """Return what a replay will likely use. It is safe in any thread, and cheap given `request_bytes`."""
        avoids_n = not trust_n and any(self.avoids_n(endpoint, request.model) for endpoint in self.endpoints)
        one_request = may_use_n(request, mode) and not (avoids_n or independent)
        cap = providers.output_cap(request) or LONGEST_REPLY
        output = output_tokens if 0 < output_tokens <= cap else min(_TYPICAL_OUTPUT_TOKENS, cap)
        caches = (session.capabilities(request.model).prompt_cache for session in self._sessions.values())
        cache = next((each for each in caches if each.is_known), None) or PromptCache(request.model)
        return cache.expected(expected_input(request, request_bytes), 1 if one_request else k, k * output)

    async def replay(
        self,
        endpoint: Endpoint,
        request: Request,
        *,
        k: int,
        budget: Budget,
        mode: Mode = Mode.FAITHFUL,
        independent: bool = False,
        output_tokens: int = 0,
        is_scoring: bool = False,
        is_trial: bool = False,
        retry: RetryPolicy = NO_RETRY,
    ) -> Replayed | Skip | Wait:
        """Draw k candidates. `independent` gives each a request; `output_tokens` is the live reply's.

        Only scoring may use the flex tier. The watch needs production's servers, and a judge is waited for.
        """
        try:
            request = endpoint.adapt(request)
        except IncompleteRequestError as error:
            return error.skip
        if unsafe := providers.check(request, self._settings.allowed_fields):
            return unsafe
        flex = self._settings.replay_flex if endpoint.settings.flex is None else endpoint.settings.flex
        outgoing = Outgoing(
            request=request,
            mode=mode,
            stores_by_default=endpoint.conventions.stores_by_default,
            flex=is_scoring and flex,
            takes_long=takes_long(request, output_tokens),
            is_trial=is_trial,
        )
        cap = cap_for(request, self._settings.output_cap, output_tokens)
        lower = lower_cap(request, self._settings.output_cap, output_tokens)
        # A cap of 64,000 tokens is common. Reserving for it would hold up the queue while money remains.
        if lower and 2 * cap > budget.most_per_replay(request.model, Usage(0, cap)):
            outgoing, cap = replace(outgoing, lowers_cap=True), lower
        failures = 0
        while True:
            try:
                draw = Draw(
                    self._sessions[endpoint.name], outgoing, budget, k=k, cap=cap, independent=independent
                )
            except RecursionError:
                return Skip.TOO_LARGE
            result = await draw.run()
            if result in (BUDGET_WAIT, Skip.TOO_COSTLY) and lower and not outgoing.lowers_cap:
                outgoing, cap = replace(outgoing, lowers_cap=True), lower
                continue
            failures += 1
            if not (isinstance(result, Wait) and retry.allows(result, failures=failures)):
                return result
            await asyncio.sleep(result.seconds)

    async def embed(self, model: str, texts: Sequence[str], budget: Budget) -> list[list[float]]:
        """Return a vector for each text. Raise InputError with no endpoint, and Unavailable if it fails."""
        endpoint = self.route("", embeddings.like_chat(model))
        if endpoint is None:
            raise InputError(
                "guideline_embedding_model: no endpoint serves it for every service. "
                "Set --replay-url, or add an OpenAI-style endpoint."
            )
        return await embeddings.embed(self._sessions[endpoint.name], model, texts, budget)
