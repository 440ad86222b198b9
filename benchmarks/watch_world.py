"""A simulated model with a known truth, and the service's own watch on it, under a clock that jumps.

The store, the budget, the replayer and the passes are those of `serve`. Replies come from memory.
"""

import json
import random
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Decision, Json, Usage
from otel_consistency_collector.replay.outgoing import ParameterFallback
from otel_consistency_collector.replay.reply import Reply
from otel_consistency_collector.store.engines.sqlite import FILE_NAME
from tests.support import spans
from tests.support.provider import call
from tests.support.watch import number_of, question, rigged

HOUR = 3600
ANSWERS = (call("refund"), call("escalate"))
WORDS = ("amber", "birch", "cedar", "dune", "ember", "fern", "grove", "heath")


@dataclass(frozen=True)
class Size:
    prompt: int
    output: int

    def __str__(self) -> str:
        return f"{self.prompt + self.output:,}"


class Model:
    """Each of the agent's requests has two answers, and a flip rate. Any other prompt is a canary.

    New weights swap the two answers of some requests. They also move the log probabilities of each canary,
    and change the usual answer of half of them.
    """

    def __init__(
        self,
        flips: Sequence[float],
        size: Size,
        *,
        seed: int = 0,
        honours_n: bool = True,
        canaries: Literal["logprobs", "text", "random"] = "logprobs",
    ) -> None:
        self.flips, self.size, self.honours_n, self.canaries = list(flips), size, honours_n, canaries
        self.chance = random.Random(seed)
        self.swapped: set[int] = set()
        self.weights = 0
        self.requests: list[Json] = []
        self.refuses: Callable[[Json], bool] = lambda body: False
        self.thinks = 0  # Tokens, before it answers a canary.

    def change_weights(self, share: float) -> None:
        """Each decision changes with that chance."""
        self.weights += 1
        self.swapped ^= {number for number in range(len(self.flips)) if self.chance.random() < share}

    def decide(self, body: Json) -> Decision:
        number = number_of(body)
        dissent = (1 - sqrt(1 - 2 * min(self.flips[number], 0.5))) / 2
        return ANSWERS[(self.chance.random() < dissent) ^ (number in self.swapped)]

    async def post(self, address: str, content: bytes, **_: object) -> Reply:
        body = json.loads(content)
        is_step = "question" in body["messages"][-1]["content"][-20:]
        self.requests.append({**body, "messages": None, "is_step": is_step})
        if self.refuses(body):
            return Reply(400, {}, b'{"error": {"message": "Unsupported parameter."}}')
        reply = self._step(body) if is_step else self._canary(body)
        return Reply(200, {}, json.dumps(reply).encode())

    async def close(self) -> None:
        pass

    def _step(self, body: Json) -> Json:
        choices = body.get("n", 1) if self.honours_n else 1
        usage = Usage(self.size.prompt, choices * self.size.output)
        return providers.SPECS[Api.CHAT].simulate("m", [self.decide(body) for _ in range(choices)], usage)

    def _canary(self, body: Json) -> Json:
        prompt, cap = body["messages"][-1]["content"], body.get("max_tokens") or body["max_completion_tokens"]
        truth, first = random.Random(f"{prompt} {self.weights}"), random.Random(prompt).choice(WORDS)
        word = f"{first} {self.weights}" if self.weights and truth.random() < 0.5 else first
        if self.canaries == "random" or self.chance.random() < 0.1:
            word = f"{first} {self.chance.random()}"
        said = Decision(word) if cap > self.thinks else Decision(cut_off=True)
        reply = providers.SPECS[Api.CHAT].simulate("m", [said], Usage(34, min(cap, 8 + self.thinks)))
        if body.get("logprobs") and self.canaries == "logprobs":
            top = [
                {"token": token, "logprob": min(-2 + truth.gauss(0, 0.3) + self.chance.gauss(0, 0.05), 0)}
                for token in WORDS[:5]
            ]
            reply["choices"][0]["logprobs"] = {"content": [{**top[0], "top_logprobs": top}]}
        return reply


class Watched:
    """One watch, whose passes are an hour apart."""

    def __init__(self, rig: Any, model: Model, now: float) -> None:
        self.rig, self.model, self.now = rig, model, now
        rig.store._clock = self._tick
        (session,) = rig.components.replayer._sessions.values()
        session._client = model
        if not model.honours_n:
            session.capabilities("m").fallbacks.add(ParameterFallback.NO_N)  # Scoring would have found out.

    def _tick(self) -> float:
        self.now += 1e-3
        return self.now

    def score(self, numbers: Sequence[int], **fields: object) -> None:
        size, k = self.model.size, self.rig.components.settings.k
        usage = {"usage": {"prompt_tokens": size.prompt, "completion_tokens": size.output}}
        bodies = [question(number, padding="word" * (size.prompt - 15)) | fields for number in numbers]
        self.rig.score(
            bodies, lambda body: [self.model.decide(body) for _ in range(k)], spans.reply("ok") | usage
        )

    async def passes(self, count: int = 1) -> None:
        for _ in range(count):
            self.rig.tend()
            await self.rig.passes()
            self.now += HOUR

    async def passes_to_page(self, most: int) -> float:
        for count in range(1, most + 1):
            await self.passes()
            if self.rig.gauge("provider_changed"):
                return count
        return float("inf")

    def copy_store(self, folder: Path) -> None:
        source, target = sqlite3.connect(self.rig.store.path), sqlite3.connect(folder / FILE_NAME)
        with closing(source), closing(target):
            source.backup(target)


@asynccontextmanager
async def watched(model: Model, folder: Path, now: float = 0, **options: object) -> AsyncIterator[Watched]:
    """With the default budget and interval, unless `options` give others."""
    settings = {"tokens_per_hour": 100_000, "probe_interval": HOUR, "canaries": True, **options}
    unused = SimpleNamespace(url="http://127.0.0.1:9/v1")
    async with rigged(unused, data_dir=folder, **settings) as rig:
        yield Watched(rig, model, now or time.time())
