"""Sets up the parts for each way of running the demo. None of the user's `serve` settings reach them."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from rich.console import Console

from ..service.processor import Processor, running
from ..settings import Settings
from ..settings.section import HostPort
from . import incident, story
from .model import AGENT_MODEL, WRITER_MODEL, SimulatedModel
from .narrator import Narrator
from .provider import SimulatedProvider
from .shift import Shift, Wiring
from .shop import TICKETS
from .traffic import Traffic

REAL_TICKETS, REAL_ROUNDS, REAL_TOKENS = 3, 2, 200_000
CHANGE_AFTER_SECONDS = 600

_ANY_PORT = "127.0.0.1:0"
_EVERY_ORDER = [ticket.order for ticket in TICKETS]


@dataclass(frozen=True)
class Stage:
    console: Console
    traffic: Traffic
    http: HostPort
    stay: bool

    async def simulated(self) -> None:
        self.console.print(
            "The provider is simulated: no model runs. The agent, OTLP and the processor are real."
        )
        model = SimulatedModel()
        options = {
            "tokens_per_hour": 1e8,
            "prices": {"simulated": {"input": 2.5, "output": 10}},
            "probes": 12,
            "probe_interval": 5,
            "guideline_model": WRITER_MODEL,
            "guideline_holdback": 0.5,
            "pass_objective": 0.8,
            "judge": False,  # No model runs, so there is nobody to ask.
        }
        async with (
            SimulatedProvider(model, record=False) as provider,
            self._processor(provider.url, options) as processor,
        ):
            wiring = Wiring(f"http://{processor.otlp_http}", provider.url, AGENT_MODEL)
            narrator = Narrator(processor.components, self.traffic, wiring, self.console)
            await incident.release_badly(narrator)
            await incident.prove_a_fix(narrator, await incident.find_the_cause(narrator))
            await story.try_a_guideline(narrator)
            await story.change_the_provider(narrator, model)
            if self._staying(processor):
                shift = Shift(
                    _EVERY_ORDER, endless=True, pause=0.5, web_search=True, version=story.GUIDED, guided=True
                )
                await self.traffic.send(wiring, shift)

    async def real(self, url: str, model: str) -> None:
        self.console.print(f"The model is real. Replays will take at most about {REAL_TOKENS:,} tokens.")
        options = {"tokens_per_hour": REAL_TOKENS / 24, "probe_interval": 0, "replay_concurrency": 5}
        async with self._processor(url, options) as processor:
            key = os.environ.get("OPENAI_API_KEY") or Wiring.key
            wiring = Wiring(
                f"http://{processor.otlp_http}", str(processor.components.settings.replay_url), model, key
            )
            narrator = Narrator(processor.components, self.traffic, wiring, self.console)
            await story.find_the_flips(narrator, REAL_TICKETS, REAL_ROUNDS)
            if self._staying(processor):
                await asyncio.Event().wait()

    async def agent_only(self, otlp_url: str, address: HostPort) -> None:
        """Traffic for a processor that runs elsewhere, and the simulated provider for it to replay to."""
        model = SimulatedModel()
        async with SimulatedProvider(model, host=address.host, port=address.port, record=False) as provider:
            self.console.print(
                f"A simulated provider is at {provider.url}. It changes in {CHANGE_AFTER_SECONDS} seconds."
            )
            asyncio.get_running_loop().call_later(CHANGE_AFTER_SECONDS, setattr, model, "changed", True)
            token = os.environ.get("OTEL_CONSISTENCY_INGEST_TOKEN", "")
            wiring = Wiring(otlp_url, provider.url, AGENT_MODEL, ingest_token=token)
            await self.traffic.send(wiring, Shift(_EVERY_ORDER, endless=True, pause=1, web_search=True))

    @asynccontextmanager
    async def _processor(self, url: str, options: Mapping[str, object]) -> AsyncIterator[Processor]:
        with TemporaryDirectory() as folder:
            listeners = {"http": self.http, "otlp_http": _ANY_PORT, "otlp_grpc": _ANY_PORT}
            common = {"data_dir": folder, "replay_url": url, "run_idle": 0.3}
            async with running(Settings.model_validate({**listeners, **common, **options})) as processor:
                yield processor

    def _staying(self, processor: Processor) -> bool:
        if self.stay:
            self.console.print(
                f"\nBrowse it at http://{processor.http}/ (metrics at /metrics). Ctrl-C ends it."
            )
        else:
            self.console.print("\nTo browse all this in the inspector: otel-consistency demo --stay")
        return self.stay
