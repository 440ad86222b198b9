"""`otel-consistency demo`"""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import click
from pydantic import TypeAdapter, ValidationError
from rich.console import Console

from ..demo import traffic
from ..model import InputError
from ..settings.replay import BaseUrl
from ..settings.section import Address
from .stopping import stop_signal


def _checked(kind: Any, flag: str, value: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise InputError(f"{flag}: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None


@click.command("demo")
@click.option("--stay", is_flag=True, help="Keep running afterwards, for browsing.")
@click.option(
    "--http", default="127.0.0.1:0", metavar="HOST:PORT", help="Where to browse. Default: a free port."
)
@click.option("--replay-url", metavar="URL", help="Use a real model at this OpenAI-style base URL.")
@click.option("--model", help="The real model's name. The key comes from OPENAI_API_KEY.")
@click.option(
    "--agent-only",
    "only_agent",
    is_flag=True,
    help="Send traffic for ever to a processor that runs elsewhere.",
)
@click.option("--otlp-url", metavar="URL", help="With --agent-only: where to send spans.")
@click.option(
    "--provider",
    default="127.0.0.1:8000",
    metavar="HOST:PORT",
    help="With --agent-only: where to serve the simulated provider.",
)
def command(
    stay: bool,
    http: str,
    replay_url: str | None,
    model: str | None,
    only_agent: bool,
    otlp_url: str | None,
    provider: str,
) -> None:
    """Run the whole flow on this machine, with no key and no download."""
    if bool(replay_url) != bool(model):
        raise InputError(
            "Give both --replay-url and --model for a real model, or neither for the simulated one."
        )
    if only_agent != bool(otlp_url):
        raise InputError("Give both --agent-only and --otlp-url, or neither.")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("otel_consistency_collector.drift").setLevel(logging.ERROR)  # The story tells it.
    console = Console(highlight=False, markup=False, soft_wrap=True)
    browse, serve = _checked(Address, "--http", http), _checked(Address, "--provider", provider)
    real_url = replay_url and _checked(BaseUrl, "--replay-url", replay_url)

    async def play() -> None:
        async with traffic.started() as agent:
            from ..demo.stage import Stage  # Only now, so that both processes do their imports at once.

            stage = Stage(console, agent, browse, stay)
            if otlp_url:
                await stage.agent_only(otlp_url, serve)
            elif real_url and model:
                await stage.real(real_url, model)
            else:
                await stage.simulated()

    asyncio.run(_until_stopped(play()))


async def _until_stopped(play: Coroutine[Any, Any, None]) -> None:
    stop, task = asyncio.create_task(stop_signal().wait()), asyncio.create_task(play)
    await asyncio.wait([stop, task], return_when=asyncio.FIRST_COMPLETED)
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
