"""The long-lived parts that the service, and the commands that work on its store, have in common."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from uuid import uuid4

from .judge import Judge
from .model import Unavailable
from .replay import Replayer
from .settings import Settings
from .store import Store, open_store
from .store.budget import StoredBudget, saved_rate
from .store.tables.counters import CounterBuffer
from .store.tables.labels import Labels

_log = logging.getLogger(__name__)
_QUIET_SECONDS = 60  # Between two log lines about one lasting fault.


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    store: Store
    meter: CounterBuffer
    labels: Labels
    replayer: Replayer
    judge: Judge
    process: str = field(default_factory=lambda: uuid4().hex)  # The holder of duties.

    def budget(self, purpose: str) -> StoredBudget:
        return StoredBudget(self.store, self.settings, purpose, self.labels, self.meter.replica)


@asynccontextmanager
async def open_runtime(settings: Settings, *, create: bool = False) -> AsyncIterator[Runtime]:
    """Without `create` it joins an existing store, and takes the budget that `serve` has unless given one."""
    async with AsyncExitStack() as stack:
        store = open_store(settings, create=create)
        stack.callback(store.close)
        if not create and "tokens_per_hour" not in settings.model_fields_set:
            rate = await store.reading(saved_rate)
            settings = settings if rate is None else settings.model_copy(update={"tokens_per_hour": rate})
        meter = CounterBuffer(settings.replica if store.shared else "")
        stack.callback(_last_flush, meter, store)
        replayer = await stack.enter_async_context(Replayer(settings, meter))
        judge = Judge(settings, meter)
        stack.push_async_callback(judge.close)
        yield Runtime(settings, store, meter, Labels(settings.max_label_values), replayer, judge)


def _last_flush(meter: CounterBuffer, store: Store) -> None:
    with suppress(Unavailable):
        meter.flush(store)


async def keep_doing(
    work: Callable[[], Awaitable[object]], *, every: float, at_least_every: float = 0
) -> None:
    """Repeat `work` until cancelled, whatever it raises.

    Slow work is repeated less often, to take a twentieth of the time, up to `at_least_every`.
    """
    logged = -float("inf")
    while True:
        began = time.monotonic()
        try:
            await work()
        except Exception as error:
            if began - logged > _QUIET_SECONDS:
                logged = began
                _log.warning("%s Trying again.", error, exc_info=not isinstance(error, Unavailable))
        await asyncio.sleep(max(every, min(at_least_every, 20 * (time.monotonic() - began))))
