"""What a model's tokens cost: the user's own price, else that of the `genai-prices` table."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from math import ceil
from typing import TYPE_CHECKING, Any

from ..model import Usage
from ..providers.directory import PROVIDERS
from ..settings import BudgetSettings, ReplaySettings
from ..settings.budget import Price

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

DOLLARS = "USD"
_GOOGLES_PATH = re.compile(r"^(projects/[^/]+/locations/[^/]+/)?(publishers/[^/]+/)?models/")


class Prices:
    """Prices in one currency. The table is in dollars, so it is used only beside prices that are too."""

    def __init__(self, settings: BudgetSettings) -> None:
        self.currency = settings.currency or ("" if settings.prices else DOLLARS)
        self._own = settings.prices
        self._urls: tuple[str, ...] = ()
        if isinstance(settings, ReplaySettings):
            official = (each.url for name, each in PROVIDERS.items() if name in settings.provider)
            listed = (each.url for each in settings.endpoints)
            self._urls = tuple(filter(None, [settings.replay_url, *listed, *official]))

    async def load(self) -> None:
        """Load the table in a thread, so that its first use does not block for half a second."""
        if self.currency == DOLLARS and not _listing.cache_info().currsize:
            await asyncio.to_thread(_listing, "", ())

    def has(self, model: str) -> bool:
        return model in self._own or self._listed(model) is not None

    def of(self, model: str, usage: Usage) -> float | None:
        """Return what the usage costs, or None if the model has no price."""
        if price := self._own.get(model):
            return _own_price(price, usage)
        listed = self._listed(model)
        return _table_price(listed, usage) if listed else None

    def at_most(self, model: str, usage: Usage) -> float | None:
        """Return the most that this many tokens can cost. Writing a prompt to a cache may cost extra."""
        plain, written = self.of(model, usage), replace(usage, cache_write_tokens=usage.input_tokens)
        return None if plain is None else max(plain, self.of(model, written) or 0)

    def advice(self, models: Sequence[str]) -> str:
        """Name the models that have no price, and say how to give them one."""
        example = '{"MODEL": {"input": 2.5, "output": 10}}'
        fix = f"There is no price for {model_names(models)}. Give one with --prices '{example}'"
        if self.currency == DOLLARS:
            return f"{fix} --currency USD, in dollars for a million tokens. A free model costs 0."
        return f"{fix}. If your prices are in dollars, --currency USD lets the built-in ones stand in."

    def _listed(self, model: str) -> "PriceCalculation | None":
        return _listing(model, self._urls) if self.currency == DOLLARS else None


def model_names(models: Sequence[str]) -> str:
    return ", ".join(map(repr, models))[:200]


def money_text(money: float, currency: str) -> str:
    amount = f"{money:,.{2 if money >= 0.1 or not money else 4}f}"
    return f"${amount}" if currency == DOLLARS else f"{amount} {currency or 'at your prices'}"


def _own_price(price: Price, usage: Usage) -> float:
    cached = (usage.cache_read_tokens, price.cache_read), (usage.cache_write_tokens, price.cache_write)
    change = sum(tokens * (rate - price.input) for tokens, rate in cached if rate is not None)
    return (usage.input_tokens * price.input + change + usage.output_tokens * price.output) / 1e6


@lru_cache(1024)
def _listing(model: str, urls: tuple[str, ...]) -> "PriceCalculation | None":
    """Find a model at the dearest of the endpoints' hosts that list it, else by its name alone."""
    import genai_prices  # It takes 20 MB and half a second, which most commands need not pay.

    def find(**place: Any) -> "list[PriceCalculation]":
        sample = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
        try:
            found = genai_prices.calc_price(sample, _GOOGLES_PATH.sub("", model), **place)
        except LookupError:
            return []
        return [found] if found.total_price else []  # The table lists some models without a price.

    hosted = [found for url in urls for found in find(provider_api_url=url)]
    # LiteLLM's look-up takes the plain names too, and those that begin with their provider's.
    listings = hosted or find(provider_id="litellm") or find(provider_id="aws") or find(provider_id="openai")
    return max(listings, key=lambda found: found.total_price, default=None)


def _table_price(listed: "PriceCalculation", usage: Usage) -> float:
    import genai_prices

    # Request by request, since a long prompt has a higher rate than several short ones.
    requests = usage.requests
    prompt = ceil(usage.input_tokens / requests)
    read = min(usage.cache_read_tokens // requests, prompt)
    written = min(ceil(usage.cache_write_tokens / requests), prompt - read)
    each = genai_prices.Usage(
        input_tokens=prompt,
        output_tokens=ceil(usage.output_tokens / requests),
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=min(ceil(usage.hour_cache_write_tokens / requests), written),
    )
    tier = {"service_tier": "flex"} if usage.flex else None
    return requests * float(listed.model.calc_price(each, listed.provider, price_context=tier).total_price)
