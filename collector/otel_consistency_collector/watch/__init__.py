"""The provider watch."""

from collections.abc import Iterable

from ..catalogue import Reading
from ..runtime import Runtime
from ..store import Transaction


async def run(runtime: Runtime) -> None: ...


def readings(tx: Transaction, runtime: Runtime) -> Iterable[Reading]:
    return ()
