"""Claude's prompt cache by its published rules, as a fault for the simulated provider.

Only a marked prefix is kept, for five minutes, and from when its reply begins. A mark looks back 20 blocks.
"""

import asyncio
import json
import time
from hashlib import sha256
from itertools import accumulate

from aiohttp import web

from otel_consistency_collector.model import Usage

SHORTEST, MOST_MARKS, LOOK_BACK, LIFE_SECONDS = 1024, 4, 20, 300


def blocks_of(body):
    def listed(content):
        return [{"type": "text", "text": content}] if isinstance(content, str) else content or []

    said = (block for message in body["messages"] for block in listed(message["content"]))
    return [*body.get("tools", ()), *listed(body.get("system")), *said]


def _text(block):
    return json.dumps({name: value for name, value in block.items() if name != "cache_control"})


def tokens_of(body):
    return sum(len(_text(block)) // 4 for block in blocks_of(body))


class ClaudeCache:
    """Use as `provider.fail(ClaudeCache())`. `billed` adds up the usage."""

    def __init__(self, seconds=0.01, keeps=True):
        self.billed = Usage()
        self._seconds, self._keeps = seconds, keeps
        self._read_at = {}

    def __call__(self, provider, received):
        return self._answer(provider, received)

    async def _answer(self, provider, received):
        blocks = blocks_of(received.body)
        marks = [at for at, block in enumerate(blocks) if "cache_control" in block]
        marks += [len(blocks) - 1] * ("cache_control" in received.body)
        if len(marks) > MOST_MARKS:
            error = {"message": "A maximum of 4 blocks with cache_control may be provided."}
            return web.json_response({"error": error}, status=400)
        texts = list(map(_text, blocks))
        sizes = list(accumulate(len(text) // 4 for text in texts))
        keys = list(
            accumulate(texts, lambda key, text: sha256(f"{key}{text}".encode()).hexdigest(), initial="")
        )[1:]
        marks = [at for at in marks if sizes[at] >= SHORTEST]
        near = (at for mark in marks for at in range(max(mark - LOOK_BACK, 0), mark + 1))
        fresh = time.monotonic() - LIFE_SECONDS
        read = max((sizes[at] for at in near if self._read_at.get(keys[at], fresh) > fresh), default=0)
        written = max((sizes[at] for at in marks), default=0) - read
        await asyncio.sleep(self._seconds)
        self._read_at |= {keys[at]: time.monotonic() for at in marks if self._keeps}
        reply = provider.complete(received)
        reply["usage"] |= {
            "input_tokens": sizes[-1] - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
        }
        output = reply["usage"]["output_tokens"]
        self.billed += Usage(sizes[-1], output, cache_read_tokens=read, cache_write_tokens=written)
        return web.json_response(reply)


def prompts_billed(usage):
    """Input in tokens at the full price."""
    return usage.input_tokens - 0.9 * usage.cache_read_tokens + 0.25 * usage.cache_write_tokens
