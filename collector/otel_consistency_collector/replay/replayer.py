"""Routes a step to its endpoint and replays it there."""

import asyncio
from collections.abc import Sequence
from typing import Self

from .. import providers
from ..budget import Budget
from ..metrics import Meter
from ..model import IncompleteRequestError, InputError, Mode, Request, Skip, Usage
from ..providers.shapes import json_bytes
from ..settings import ReplaySettings
from . import embeddings, routing
from .cost import BYTES_PER_TOKEN
from .draw import Draw
from .endpoint import Endpoint, endpoints_of
from .outgoing import Outgoing, ParameterFallback, cap_for, may_use_n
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

    def avoids_n(self, endpoint: Endpoint, model: str) -> bool:
        """Whether the endpoint was seen to refuse or ignore `n` for this model."""
        return ParameterFallback.NO_N in self._sessions[endpoint.name].capabilities(model).fallbacks

    def expected_usage(
        self,
        request: Request,
        *,
        k: int,
        mode: Mode = Mode.FAITHFUL,
        output_tokens: int = 0,
        request_bytes: int = 0,
    ) -> Usage:
        """Return what a replay will likely use. It is safe in any thread, and cheap given `request_bytes`."""
        one_request = may_use_n(request, mode) and not any(
            self.avoids_n(endpoint, request.model) for endpoint in self.endpoints
        )
        prompt = (request_bytes or len(json_bytes(request.body))) // BYTES_PER_TOKEN + 1
        output = output_tokens or min(
            _TYPICAL_OUTPUT_TOKENS, providers.output_cap(request) or _TYPICAL_OUTPUT_TOKENS
        )
        requests = 1 if one_request else k
        return Usage(requests * prompt, k * output, requests=requests)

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
        retry: RetryPolicy = NO_RETRY,
    ) -> Replayed | Skip | Wait:
        """Draw k candidates. `independent` gives each a request; `output_tokens` is the live reply's."""
        try:
            request = endpoint.adapt(request)
        except IncompleteRequestError as error:
            return error.skip
        if unsafe := providers.check(request, self._settings.allowed_fields):
            return unsafe
        outgoing = Outgoing(request, mode, stores_by_default=endpoint.conventions.stores_by_default)
        cap = cap_for(request, self._settings.output_cap, output_tokens)
        failures = 0
        while True:
            try:
                draw = Draw(self._sessions[endpoint.name], outgoing, k=k, cap=cap, independent=independent)
            except RecursionError:
                return Skip.TOO_LARGE
            result = await draw.run(budget)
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
