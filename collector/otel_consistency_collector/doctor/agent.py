"""Runs the user's agent with recording on, and reads what its instrumentor logged."""

import asyncio
import os
import shlex
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import orjson

from ..ingest.receiver import Receiver
from ..model import InputError

_STARTUP = Path(__file__).with_name("startup")
_PREFIX = "OTEL_CONSISTENCY_"
_GRACE_SECONDS = 10  # For an agent that has been interrupted.


class LogEntry(NamedTuple):
    time: float
    level: str
    message: str
    missed: str | None  # The address of a model call that was not recorded.


@dataclass
class AgentRun:
    """One run of a command. Its output goes to stderr, which leaves stdout to the findings."""

    command: Sequence[str]
    seconds: float | None  # After which it is interrupted.
    announce: Callable[[str], None]
    status: int = 0
    was_interrupted: bool = False
    log: list[LogEntry] = field(default_factory=list)

    async def run(self, receiver: Receiver) -> None:
        self.announce(
            f"Running {shlex.join(self.command)}\n"
            "Its real tools will run, and its model calls will be billed.\n"
            "None of its prompts is replayed or kept. If it does not end by itself, press Ctrl-C.\n"
        )
        with TemporaryDirectory(prefix="otel-consistency-doctor-") as folder:
            log = Path(folder, "log.jsonl")
            log.touch()
            variables = _variables(f"http://{receiver.http_address}", log)
            try:
                process = await asyncio.create_subprocess_exec(
                    *self.command, env=variables, stdout=sys.__stderr__
                )
            except OSError as error:
                raise InputError(
                    f"Can't run {self.command[0]}: {error.strerror}. Give the whole command, "
                    "as in `doctor -- python agent.py`."
                ) from None
            self.status = await self._wait(process)
            for line in log.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # The agent was killed as it wrote.
                    self.log.append(LogEntry(**orjson.loads(line)))

    async def _wait(self, process: asyncio.subprocess.Process) -> int:
        """Ctrl-C reaches the agent from the terminal. We outlive it, to take its last spans and report."""
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        ending, stopping = asyncio.ensure_future(process.wait()), asyncio.ensure_future(stop.wait())
        for number in signal.SIGINT, signal.SIGTERM:
            loop.add_signal_handler(number, stop.set)
        try:
            await asyncio.wait([ending, stopping], timeout=self.seconds, return_when=asyncio.FIRST_COMPLETED)
            self.was_interrupted = stop.is_set() or not ending.done()
            for patience, number in (2 * stop.is_set(), signal.SIGINT), (_GRACE_SECONDS, signal.SIGKILL):
                await asyncio.wait([ending], timeout=patience)
                with suppress(ProcessLookupError):
                    process.send_signal(number)
            return await ending
        finally:
            stopping.cancel()
            for number in signal.SIGINT, signal.SIGTERM:
                loop.remove_signal_handler(number)


def _variables(endpoint: str, log: Path) -> dict[str, str]:
    own = {"ENDPOINT": endpoint, "CAPTURE_RATE": "1", "DOCTOR_LOG": str(log)}
    usual = {f"{_PREFIX}GUIDELINES_ENDPOINT": os.environ.get(f"{_PREFIX}ENDPOINT", "")}
    path = os.pathsep.join(filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")]))
    return (
        usual
        | dict(os.environ)
        | {_PREFIX + name: value for name, value in own.items()}
        | {"PYTHONPATH": path}
    )
