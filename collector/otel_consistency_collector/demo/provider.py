"""A model provider with no model behind it: a function decides, so the true flip rate is known."""

import asyncio
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from aiohttp import web

from .. import providers
from ..model import Api, Decision, Json, Usage
from ..providers import routes
from ..providers.bedrock import invoke
from ..providers.bedrock.simulation import framed
from ..providers.ollama import host as ollama
from ..settings.section import HostPort

_MAX_BODY_BYTES = 64 * 2**20


@dataclass(frozen=True, slots=True)
class Received:
    api: Api
    path: str  # With its query.
    headers: Mapping[str, str]  # Names match in any case.
    body: Json

    @property
    def model(self) -> str:
        return routes.read(self.path).model or self.body.get("model") or "simulated"

    @property
    def streams(self) -> bool:
        return routes.read(self.path).streams or bool(self.body.get("stream", self.api in ollama.APIS))

    @property
    def is_replay(self) -> bool:
        return "x-otel-consistency-replay" in self.headers


class SimulatedProvider:
    """Speaks every API, at the routes of every kind of endpoint, under any path prefix.

    `decide` gets the request's body, once for each choice. Like `delay` and `n`, it can be swapped later.
    """

    def __init__(
        self,
        decide: Callable[[Json], Decision],
        *,
        delay: float = 0,
        n: Literal["honour", "refuse", "ignore"] = "honour",
        host: str = "127.0.0.1",
        port: int = 0,
        record: bool = True,
    ) -> None:
        self.decide = decide
        self.delay = delay
        self.n = n
        self.host = host
        self.port = port
        self.requests: list[Received] = []
        self.billed = Usage()  # At four characters to a token.
        self._record = record

    @property
    def url(self) -> str:
        """The base URL for an OpenAI client."""
        return f"{self.origin}/v1"

    @property
    def origin(self) -> str:
        """The base URL for any other client."""
        return f"http://{HostPort('127.0.0.1' if self.host == '0.0.0.0' else self.host, self.port)}"

    async def start(self) -> None:
        """After `stop`, this listens on the same port again."""
        app = web.Application(client_max_size=_MAX_BODY_BYTES)
        app.router.add_post("/{path:.*}", self._handle)
        app.router.add_get("/{path:.*}", self._introduce)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, self.host, self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def answer(self, received: Received) -> web.Response:
        await asyncio.sleep(self.delay)
        body = received.body
        if self.n == "refuse" and "n" in body:
            return _refusal(400, "Unsupported parameter: 'n' is not supported with this model.", "n")
        if not received.streams:
            return web.json_response(self.complete(received))
        stream = providers.SPECS[received.api].simulate_stream
        if stream is None:
            return _refusal(400, "The simulated provider does not stream this API.", "stream")
        events, route = stream(body, self.complete(received)), routes.read(received.path)
        kind = "application/x-ndjson" if received.api in ollama.APIS else "text/event-stream"
        if route.provider == "bedrock":
            events, kind = (
                framed(events, invoked="invoke" in route.method),
                "application/vnd.amazon.eventstream",
            )
        return web.Response(body=b"".join(events), content_type=kind)

    def complete(self, received: Received) -> Json:
        """Draw the choices, bill them and write the reply."""
        spec, body = providers.SPECS[received.api], received.body
        choices = (spec.sampling(body).get(spec.choices_field) or 1) if self.n == "honour" else 1
        decisions = [self.decide({**body, "model": received.model}) for _ in range(choices)]
        prompt_bytes = int(received.headers.get("content-length", 0))
        usage = Usage(prompt_bytes // 4 + 1, sum(map(_tokens, decisions)))
        self.billed += usage
        return spec.simulate(received.model, decisions, usage)

    async def _handle(self, request: web.Request) -> web.Response:
        try:
            body = json.loads(await request.read())
        except ValueError:
            body = None
        if (api := _api_at(request, body if isinstance(body, dict) else {})) is None:
            return _refusal(404, "The simulated provider has no such route.")
        if not isinstance(body, dict):
            return _refusal(400, "The body is not a JSON object.")
        received = Received(api, request.raw_path, request.headers, body)
        if self._record:
            self.requests.append(received)
        response = await self.answer(received)
        response.headers["x-simulated"] = "true"
        return response

    async def _introduce(self, _: web.Request) -> web.Response:
        return web.Response(text="This is otel-consistency's simulated provider. No model runs here.\n")


def _api_at(request: web.Request, body: Json) -> Api | None:
    method = routes.read(request.raw_path).method.lower()
    if method.startswith("invoke"):
        return invoke.api_of(body)
    if method:
        return Api.CONVERSE if "converse" in method else Api.MESSAGES if "predict" in method else Api.GEMINI
    return next((api for api in Api if request.path.endswith(providers.path(api))), None)


def _tokens(decision: Decision) -> int:
    calls = sum(len(call.name) + len(call.arguments) for call in decision.tool_calls)
    return (len(decision.text) + calls) // 4 + 1


def _refusal(status: int, message: str, param: str | None = None) -> web.Response:
    error = {"message": message, "type": "invalid_request_error", "param": param, "code": None}
    return web.json_response({"error": error}, status=status)
