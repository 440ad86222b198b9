"""Stands in for `serve` for a while: takes spans as it would, into a store that is thrown away."""

from asyncio import sleep
from collections.abc import Awaitable, Callable, Collection
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import providers
from ..ingest import Reader
from ..ingest.receiver import Receiver
from ..model import Batch, Content, Request, Skip
from ..pipeline import Intake
from ..settings import Settings, StoreSettings
from ..settings.section import HostPort
from ..store import open_store
from ..store.tables.counters import CounterBuffer
from ..store.tables.labels import Labels
from . import traffic
from .agent import AgentRun
from .traffic import Traffic

_MOST_FIELDS = 20


async def listen(settings: Settings, seconds: float, announce: Callable[[str], None]) -> Traffic:
    """Nothing is replayed. Raises InputError where a listener's address is taken."""

    async def wait(receiver: Receiver) -> None:
        addresses = f"{receiver.http_address} (HTTP) and {receiver.grpc_address} (gRPC)"
        announce(f"Listening at {addresses} for {seconds:g} s.")
        await sleep(seconds)

    heard = await _receive(settings, wait)
    heard.seconds = seconds
    return heard


async def listen_to(settings: Settings, agent: AgentRun) -> Traffic:
    """Runs an agent against ports of our own, so that `serve` can go on beside it."""
    ports = dict.fromkeys(("otlp_http", "otlp_grpc"), HostPort("127.0.0.1", 0))
    private = ports | dict.fromkeys(("tls_cert", "tls_key", "ingest_token", "forward_endpoint"))
    heard = await _receive(settings.model_copy(update=private), agent.run)
    heard.seconds = None  # One trial says nothing of a day's traffic.
    return heard


async def _receive(settings: Settings, meanwhile: Callable[[Receiver], Awaitable[None]]) -> Traffic:
    settings = settings.model_copy(update={"sample_rate": 1})
    intake = Intake(settings, Reader(settings), Labels(settings.max_label_values), estimate_cost=lambda *_: 0)
    meter, fields = CounterBuffer(), set[str]()
    with (
        TemporaryDirectory(prefix="otel-consistency-doctor-") as folder,
        closing(open_store(StoreSettings(data_dir=Path(folder), database_url=None))) as store,
    ):

        def accept(batch: Batch) -> None:
            with store.write() as tx:
                intake.process(tx, batch, rate=lambda service: 1)
            # A request that is unsafe is never stored, so only now can its fields be named.
            for seen in batch.observations:
                if seen.call and len(fields) < _MOST_FIELDS and isinstance(read := seen.call.read(), Content):
                    fields.update(unsafe_fields(read.request, settings.allowed_fields))

        receiver = Receiver(settings, accept, meter)
        await receiver.start()
        try:
            await meanwhile(receiver)
        finally:
            await receiver.stop()
        meter.flush(store)
        heard = await store.reading(traffic.of_store)
    heard.unsafe_fields, heard.skip_ages = fields, {}
    return heard


def unsafe_fields(request: Request, allowed: Collection[str]) -> list[str]:
    """The top-level fields that `allowed_fields` would have to list. None, where that would not do."""
    names = set(request.body)
    if providers.check(request, allowed) is not Skip.UNSAFE_FIELD or providers.check(request, names):
        return []
    suspects = sorted(names.difference(allowed))[: 10 * _MOST_FIELDS]
    return [name for name in suspects if providers.check(request, names - {name})][:_MOST_FIELDS]
