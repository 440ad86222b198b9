"""The way in: routes a step to its endpoint and replays it there."""

from typing import Self

from .. import providers
from ..metrics import Meter
from ..model import Budget, Mode, Request, Skip
from ..settings import ReplaySettings
from .cost import BYTES_PER_TOKEN
from .draw import Draw
from .endpoint import Endpoint, endpoints_of
from .outgoing import Outgoing, ParameterFallback, cap_for, may_use_n
from .results import Replayed, Wait
from .session import EndpointSession

_TYPICAL_OUTPUT_TOKENS = 100


class Replayer:
    """Raises InputError for a missing key or a bad CA bundle. All coroutines belong to one event loop."""

    def __init__(self, settings: ReplaySettings, meter: Meter | None = None) -> None:
        self.endpoints = endpoints_of(settings)
        self._settings = settings
        self._links = {endpoint.name: EndpointSession(endpoint, meter) for endpoint in self.endpoints}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for link in self._links.values():
            await link.close()

    def route(self, service: str, request: Request) -> Endpoint | None:
        return next((endpoint for endpoint in self.endpoints if endpoint.serves(service, request)), None)

    def endpoint(self, name: str) -> Endpoint | None:
        return next((endpoint for endpoint in self.endpoints if endpoint.name == name), None)

    def avoids_n(self, endpoint: Endpoint, model: str) -> bool:
        """Whether the endpoint was seen to refuse or ignore `n` for this model."""
        return ParameterFallback.NO_N in self._links[endpoint.name].habits(model).concessions

    def expected_tokens(
        self, request: Request, *, k: int, mode: Mode, request_bytes: int, output_tokens: int = 0
    ) -> int:
        """What a replay will likely cost. Cheap, and safe to call from any thread."""
        one_request = may_use_n(request, mode) and not any(
            self.avoids_n(endpoint, request.model) for endpoint in self.endpoints
        )
        output = output_tokens or min(
            _TYPICAL_OUTPUT_TOKENS, providers.output_cap(request) or _TYPICAL_OUTPUT_TOKENS
        )
        return (1 if one_request else k) * (request_bytes // BYTES_PER_TOKEN + 1) + k * output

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
    ) -> Replayed | Skip | Wait:
        """Draw k candidates. `independent` gives each a request; `output_tokens` is the live reply's."""
        if unsafe := providers.check(request, self._settings.allowed_fields):
            return unsafe
        is_openai = endpoint.host.endswith(".openai.com")
        outgoing = Outgoing(request, mode, stores_by_default=is_openai)
        cap = cap_for(request, self._settings.output_cap, output_tokens)
        try:
            draw = Draw(self._links[endpoint.name], outgoing, k, cap, independent)
        except RecursionError:
            return Skip.TOO_LARGE
        return await draw.run(budget)
