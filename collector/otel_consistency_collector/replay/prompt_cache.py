"""What is known of one model's prompt cache, and the order of requests that keeps it warm."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from time import monotonic

from .. import providers
from ..model import Request, Usage
from ..providers.messages.models import is_claude
from ..providers.shapes import json_bytes
from .prompt_size import BYTES_PER_TOKEN

SHORTEST_MARKED = 512  # Tokens. No provider caches a shorter prompt.

_SHORTEST_CACHED = 1_024  # By most.
_SHORTEST_CACHED_BY_HAIKU = 4_096
_LIFE_SECONDS = 240  # Providers keep an unread prompt for five minutes or more.
_LONGEST_WAIT_SECONDS = 20
_MOST_UNREAD_WRITES = 20


class PromptCache:
    def __init__(self, model: str) -> None:
        # Claude caches what we mark. Other models count as not caching until a reply shows that they do.
        self._is_in_use = self._bills_writes = is_claude(model)
        self._read_share = float(self._is_in_use)  # Of a prompt that was just sent.
        self._shortest = _SHORTEST_CACHED_BY_HAIKU if "haiku" in model else _SHORTEST_CACHED
        self.is_known = False  # A reply has been seen.
        self._unread_writes = 0  # In a row.
        self._openings: dict[int, tuple[float, asyncio.Event]] = {}  # When each was last sent, oldest first.

    @property
    def is_wasteful(self) -> bool:
        """Whether repeats pay for writes and never read, as behind a gateway that takes turns among keys."""
        return self._unread_writes >= _MOST_UNREAD_WRITES

    def learn(self, usage: Usage, *, is_repeat: bool) -> None:
        """Learn from the usage of one reply. A repeat is a request whose prompt was answered just before."""
        self.is_known = True
        self._is_in_use |= bool(usage.cache_read_tokens or usage.cache_write_tokens)
        self._bills_writes |= bool(usage.cache_write_tokens)
        if is_repeat and usage.input_tokens >= self._shortest:
            self._read_share += (min(usage.cache_read_tokens / usage.input_tokens, 1) - self._read_share) / 4
            is_unread = usage.cache_write_tokens and not usage.cache_read_tokens
            self._unread_writes = self._unread_writes + 1 if is_unread else 0

    def expected(self, prompt: int, requests: int, output: int) -> Usage:
        """Return the usage of sending one prompt that many times."""
        share = self._read_share if requests > 1 and prompt >= self._shortest else 0
        return Usage(
            requests * prompt,
            output,
            cache_read_tokens=round(share * (requests - 1) * prompt),
            cache_write_tokens=round(share * prompt) * self._bills_writes,
            requests=requests,
        )

    @asynccontextmanager
    async def opening(self, request: Request) -> AsyncIterator[None]:
        """Hold a step's first request until one with the same tools and system prompt has been answered.

        Requests that leave together all miss the cache, and the steps of a run are queued together.
        """
        key = _opening_of(request) if self._is_in_use else None
        if key is None:
            yield
            return
        now, openings = monotonic(), self._openings
        while openings and next(iter(openings.values()))[0] < now - _LIFE_SECONDS:
            del openings[next(iter(openings))]
        earlier = openings.pop(key, None)
        answered = earlier[1] if earlier else asyncio.Event()
        openings[key] = now, answered
        try:
            if earlier:
                with suppress(TimeoutError):
                    await asyncio.wait_for(answered.wait(), _LONGEST_WAIT_SECONDS)
            yield
        finally:
            answered.set()


def _opening_of(request: Request) -> int | None:
    """Return a hash of the request's tools and system prompt, if they are long enough to be cached."""
    system = [turn.text for turn in providers.turns(request)[:1] if turn.role == "system"]
    content = json_bytes([providers.tools(request), system])
    return hash(content) if len(content) >= SHORTEST_MARKED * BYTES_PER_TOKEN else None
