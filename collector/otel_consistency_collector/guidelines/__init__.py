"""Guidelines."""

from collections.abc import Iterable, Sequence

from aiohttp import web

from ..catalogue import Reading
from ..model import RunRecord
from ..runtime import Runtime
from ..settings import Settings
from ..store import Transaction


def routes(runtime: Runtime) -> list[web.RouteDef]:
    return []


def readings(tx: Transaction, runtime: Runtime) -> Iterable[Reading]:
    return ()


def trial_readings(
    service: str, agent: str, runs: Sequence[RunRecord], settings: Settings
) -> Iterable[Reading]:
    return ()
