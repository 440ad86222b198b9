"""What a job will cost, said before it starts, and the requests that it then makes."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from ..model import Budget, Mode, Request, Skip, Unavailable, Usage
from ..providers.shapes import json_bytes
from ..replay import Endpoint, Replayed, Wait, WaitCause
from ..runtime import Runtime
from ..store.budget import main_bucket

_TRIES = 4
_LONGEST_PAUSE = 30
_PASSING = (WaitCause.RATE_LIMIT, WaitCause.SERVER_ERROR)
_TYPICAL_OUTPUT_TOKENS = 100


@dataclass(frozen=True, slots=True)
class Cost:
    tokens: int
    money: float | None  # None unless every model has a price.

    @classmethod
    def of(cls, runtime: Runtime, usages: Iterable[tuple[str, Usage]]) -> Self:
        priced = [(runtime.settings.prices.get(model), usage) for model, usage in usages]
        parts = [price.of(usage) for price, usage in priced if price]
        money = sum(parts) if parts and len(parts) == len(priced) else None
        return cls(sum(usage.total for _, usage in priced), money)

    def __str__(self) -> str:
        tokens = f"{self.tokens:,} tokens"
        return tokens if self.money is None else f"{tokens} ({self.money:,.4f} at your prices)"


def expected(runtime: Runtime, request: Request, k: int, mode: Mode, output_tokens: int) -> Usage:
    output_tokens = output_tokens or _TYPICAL_OUTPUT_TOKENS
    size = len(json_bytes(request.body))
    total = runtime.replayer.expected_tokens(
        request, k=k, mode=mode, request_bytes=size, output_tokens=output_tokens
    )
    return Usage(total - k * output_tokens, k * output_tokens)


async def check_affordable(runtime: Runtime, cost: Cost) -> None:
    """Half a job would cost tokens and prove nothing."""
    available = await runtime.store.reading(main_bucket(runtime.settings).level)
    if cost.tokens > available:
        raise Unavailable(
            f"This needs about {cost.tokens:,} tokens, and the budget has {max(available, 0):,.0f}. "
            "Nothing was spent. Wait for it to fill, or raise --tokens-per-hour."
        )


async def ask(
    runtime: Runtime,
    budget: Budget,
    endpoint: Endpoint,
    request: Request,
    *,
    k: int,
    mode: Mode = Mode.FAITHFUL,
    output_tokens: int = 0,
) -> Replayed | Skip | Wait:
    """A replay that sits out short troubles."""
    tries = _TRIES
    while True:
        result = await runtime.replayer.replay(
            endpoint, request, k=k, budget=budget, mode=mode, output_tokens=output_tokens
        )
        tries -= 1
        if not (tries and isinstance(result, Wait) and result.cause in _PASSING):
            return result
        await asyncio.sleep(min(result.seconds, _LONGEST_PAUSE))
