"""How close replay comes to its concurrency limit, against a simulated provider in a process of its own.

python -m benchmarks.replay_speed
"""

import asyncio
import json
import math
import multiprocessing
import tempfile
import time
import timeit
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from benchmarks.ingest_speed import value
from otel_consistency_collector import providers
from otel_consistency_collector.budget import Budget, MemoryBucket
from otel_consistency_collector.demo.provider import SimulatedProvider
from otel_consistency_collector.model import Api, Decision, Json, Request
from otel_consistency_collector.replay import Replayed, Replayer
from otel_consistency_collector.settings import ReplaySettings
from otel_consistency_collector.store.engines.sqlite import FILE_NAME
from tests.support import spans
from tests.support.service import serving

LATENCY = 0.2
SECONDS = 10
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
    budget = Budget(MemoryBucket(math.inf))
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


def serve_steps(url: str, limit: int, request: Request, steps: int) -> tuple[float, float]:
    """The same through the store's queue, from when it is filled to the last score."""
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(
            data_dir=folder, replay_url=url, replay_concurrency=limit, run_idle=1, tokens_per_hour=1e12
        ) as served,
    ):
        served.send(spans.step({**request.body, "model": "other"}, spans.reply("ok")))
        served.finished(1)
        served.send(*(spans.step(request.body, spans.reply("ok"), run_id="one") for _ in range(steps)))
        process, store = psutil.Process(served.process.pid), Path(folder, FILE_NAME)
        while not value(store, "SELECT count(*) FROM queue"):
            time.sleep(0.005)
        began, cpu = time.time(), sum(process.cpu_times()[:2])
        while value(store, "SELECT count(*) FROM scores") <= steps:
            time.sleep(0.5)
        return value(store, "SELECT max(at) FROM scores") - began, sum(process.cpu_times()[:2]) - cpu


async def measure(url: str) -> None:
    for label, temperature, requests_per_step in (("with n", 0.7, 1), ("without n", 0, K)):
        request = recorded_step(temperature)
        seconds, _ = await replay_steps(ReplaySettings(replay_url=url), request, 15)
        print(f"15 steps {label}: {seconds:.2f} s")
        for limit in (8, 16, 32):
            requests = round(limit * SECONDS / LATENCY)
            settings = ReplaySettings(replay_url=url, replay_concurrency=limit)
            steps = requests // requests_per_step
            for way, (seconds, cpu) in (
                ("alone", await replay_steps(settings, request, steps)),
                ("in serve", serve_steps(url, limit, request, steps)),
            ):
                each = cpu / requests * 1e3
                print(f"  limit {limit}, {way}: {SECONDS / seconds:.0%} of it, {each:.2f} ms CPU a request")


def main() -> None:
    request = recorded_step(0)
    print(
        f"A step of {len(json.dumps(request.body))} bytes; a simulated provider with {LATENCY} s of latency."
    )
    for function in (providers.turns, providers.check):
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
