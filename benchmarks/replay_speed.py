"""How close replay comes to its concurrency limit, against a simulated provider in a process of its own."""

import asyncio
import json
import math
import multiprocessing
import time
import timeit
from multiprocessing.connection import Connection

from otel_consistency_collector import apis
from otel_consistency_collector.demo.provider import SimulatedProvider
from otel_consistency_collector.model import Api, Decision, Json, Request
from otel_consistency_collector.replay import MemoryBudget, Replayed, Replayer
from otel_consistency_collector.settings import ReplaySettings

LATENCY = 0.2
SECONDS = 6
K = 5


def recorded_step(temperature: float) -> Request:
    """About 22 KB, in 25 messages and 14 tools."""
    messages: list[Json] = [{"role": "system", "content": "Follow the shop's policy. " * 230}]
    for turn in range(6):
        call = {
            "id": f"c{turn}",
            "type": "function",
            "function": {"name": "find", "arguments": '{"order": 7}'},
        }
        messages += [
            {"role": "assistant", "content": "Which order is it about? " * 12},
            {"role": "user", "content": "It is about order seven. " * 6},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {
                "role": "tool",
                "tool_call_id": call["id"],
                "content": json.dumps({"items": ["a red lamp"] * 50}),
            },
        ]
    about = {"description": "Looks something up. " * 20, "parameters": {"type": "object"}}
    tools = [{"type": "function", "function": {"name": f"tool{index}", **about}} for index in range(14)]
    return Request(Api.CHAT, {"model": "m", "messages": messages, "tools": tools, "temperature": temperature})


def provide(parent: Connection) -> None:
    async def serve() -> None:
        async with SimulatedProvider(lambda body: Decision("ok"), delay=LATENCY, record=False) as provider:
            parent.send(provider.url)
            await asyncio.Event().wait()

    asyncio.run(serve())


async def replay_steps(settings: ReplaySettings, request: Request, steps: int) -> tuple[float, float]:
    """Seconds on the clock and of CPU, once the client is loaded."""
    budget = MemoryBudget(math.inf)
    async with Replayer(settings) as replayer:
        (endpoint,) = replayer.endpoints
        await replayer.replay(
            endpoint, Request(Api.CHAT, {**request.body, "model": "other"}), k=1, budget=budget
        )
        waiting = iter(range(steps))

        async def work() -> None:
            for _ in waiting:
                assert isinstance(await replayer.replay(endpoint, request, k=K, budget=budget), Replayed)

        clock, cpu = time.perf_counter(), time.process_time()
        await asyncio.gather(*(work() for _ in range(2 * endpoint.concurrency)))  # As `serve` does.
        return time.perf_counter() - clock, time.process_time() - cpu


async def measure(url: str) -> None:
    for label, temperature, requests_per_step in (("with n", 0.7, 1), ("without n", 0, K)):
        request = recorded_step(temperature)
        seconds, _ = await replay_steps(ReplaySettings(replay_url=url), request, 15)
        print(f"15 steps {label}: {seconds:.2f} s")
        for limit in (8, 32, 128):
            requests = round(limit * SECONDS / LATENCY)
            settings = ReplaySettings(replay_url=url, replay_concurrency=limit)
            seconds, cpu = await replay_steps(settings, request, requests // requests_per_step)
            print(f"  limit {limit}: {SECONDS / seconds:.0%} of it, {cpu / requests * 1e3:.2f} ms CPU each")


def main() -> None:
    request = recorded_step(0)
    print(
        f"A step of {len(json.dumps(request.body))} bytes; a simulated provider with {LATENCY} s of latency."
    )
    for function in (apis.turns, apis.check):
        best = min(timeit.repeat("read(request)", globals={"read": function, "request": request}, number=200))
        print(f"apis.{function.__name__}: {best / 200 * 1e6:.0f} µs")
    ours, theirs = multiprocessing.Pipe()
    provider = multiprocessing.Process(target=provide, args=(theirs,), daemon=True)
    provider.start()
    try:
        asyncio.run(measure(ours.recv()))
    finally:
        provider.terminate()


if __name__ == "__main__":
    main()
