"""Runs the demo's agent. In the processor's own process, the instrumentor would record the replays too."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict

from ..model import InputError
from ..reports.terminal import printable
from .shift import RUN_ENDED, SHIFT_ENDED, Shift, Wiring

SERVICE = "demo-shop"


class Traffic:
    def __init__(self, agent: asyncio.subprocess.Process) -> None:
        self._agent = agent

    async def send(self, wiring: Wiring, shift: Shift, on_run: Callable[[], object] = lambda: None) -> None:
        """Returns once the processor has the shift's spans."""
        assert self._agent.stdin and self._agent.stdout
        self._agent.stdin.write(f"{json.dumps([asdict(wiring), asdict(shift)])}\n".encode())
        said = ""
        async for raw in self._agent.stdout:
            line = raw.decode(errors="replace").strip()
            if line == SHIFT_ENDED:
                return
            if line == RUN_ENDED:
                on_run()
            else:
                said = line or said
        cause = printable(said.replace(wiring.key, "[key]"))
        raise InputError(f"The demo's agent failed. Check --replay-url, --model and OPENAI_API_KEY. {cause}")


@asynccontextmanager
async def started() -> AsyncIterator[Traffic]:
    """One process works every shift, since importing the provider's SDK takes seconds."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")} | {
        "OTEL_SERVICE_NAME": SERVICE,
        "NO_PROXY": ",".join(filter(None, ["127.0.0.1", os.environ.get("NO_PROXY")])),
    }
    agent = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", f"{__package__}.agent"),  # -P: nothing is imported from this folder.
        env=variables,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        start_new_session=True,  # Ctrl-C is for the demo, which would report the agent's end as a failure.
    )
    try:
        yield Traffic(agent)
    finally:
        with suppress(ProcessLookupError):
            agent.terminate()
        await agent.communicate()
