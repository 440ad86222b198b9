"""`otel-consistency serve`"""

from __future__ import annotations

import asyncio
import gc
import logging
from typing import TYPE_CHECKING

import click

from ..reports.terminal import printable
from ..service import allocator
from ..settings import Settings
from .options import with_settings
from .stopping import stop_signal

if TYPE_CHECKING:
    from ..service.processor import Processor


@click.command("serve")
@with_settings(Settings)
def command(settings: Settings) -> None:
    """Receive spans, replay sampled runs and export the figures.

    Every option is also a variable, OTEL_CONSISTENCY_<NAME>, and a key of the config file.
    """
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("otel_consistency_collector").setLevel(logging.INFO)
    allocator.tune()
    asyncio.run(_serve(settings))


async def _serve(settings: Settings) -> None:
    from ..service.processor import running

    stop = stop_signal()
    async with running(settings) as processor:
        click.echo(_banner(processor))
        click.echo(await _budget(processor))
        gc.freeze()  # What is here by now is never garbage.
        await stop.wait()
        click.echo("Stopping.")


async def _budget(processor: Processor) -> str:
    said = await processor.components.outlook.get()
    lines = (printable(f"{each.text} {each.fix}".strip(), 1000) for each in said)
    return "\n".join(f"{'' if index else 'Budget':<10} {line}" for index, line in enumerate(lines))


def _banner(processor: Processor) -> str:
    settings, endpoints = processor.components.settings, processor.components.replayer.endpoints
    scheme = "https" if settings.tls_cert else "http"
    hosts = ", ".join(dict.fromkeys(endpoint.host for endpoint in endpoints))
    replay = (
        f"k={settings.k}, for up to {settings.sample_rate * 100:g}% of runs, at {hosts}"
        if endpoints
        else "no endpoint, so steps are counted but not scored. Set --provider or --replay-url."
    )
    lines = {
        "Spans": f"{scheme}://{processor.otlp_http} (OTLP/HTTP), {processor.otlp_grpc} (gRPC)",
        "Inspector": f"{scheme}://{processor.http}/",
        "Metrics": f"{scheme}://{processor.http}/metrics",
        "Store": f"{'PostgreSQL' if settings.database_url else settings.data_dir}; "
        f"prompts are kept for {settings.content_days:g} days, "
        f"those of probes for {settings.probe_max_age_days:g}",
        "Replay": replay,
    }
    return "\n".join(f"{name:<10} {text}" for name, text in lines.items())
