"""Starts the demo's agent. In the processor's own process, the instrumentor would record the replays too."""

import asyncio
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass

from ..export.terminal import printable
from ..model import InputError
from .model import AGENT_MODEL

SERVICE = "demo-shop"


@dataclass(frozen=True)
class Traffic:
    otlp_url: str
    provider_url: str
    model: str = AGENT_MODEL
    key: str = "none"
    ingest_token: str = ""

    async def send(
        self,
        *options: str,
        version: str = "1.0",
        guided: bool = False,
        on_run: Callable[[], object] = lambda: None,
    ) -> None:
        """`options` are those of `agent`."""
        variables = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")} | {
            "OPENAI_BASE_URL": self.provider_url,
            "OPENAI_API_KEY": self.key,
            "OTEL_SERVICE_NAME": SERVICE,
            "OTEL_RESOURCE_ATTRIBUTES": f"service.version={version}",
            "OTEL_CONSISTENCY_ENDPOINT": self.otlp_url,
            "OTEL_CONSISTENCY_INGEST_TOKEN": self.ingest_token,
            "OTEL_CONSISTENCY_INJECT_GUIDELINES": str(guided).lower(),
            "NO_PROXY": ",".join(filter(None, ["127.0.0.1", os.environ.get("NO_PROXY")])),
        }
        agent = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", f"{__package__}.agent", f"--model={self.model}", *options),
            env=variables,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        assert agent.stdout
        said = b""
        try:
            async for line in agent.stdout:
                if line.strip():
                    said = line.strip()
                else:
                    on_run()
            if await agent.wait():
                cause = printable(said.decode(errors="replace").replace(self.key, "[key]"))
                raise InputError(
                    f"The demo's agent failed. Check --replay-url, --model and OPENAI_API_KEY. {cause}"
                )
        finally:
            if agent.returncode is None:
                agent.terminate()
                await agent.wait()
