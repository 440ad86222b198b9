"""Times `analyze` beside ALTK-Evolve on one 15-step run, against a simulated provider.

    python benchmarks/analyze_speed.py PYTHON_WITH_ALTK_EVOLVE

Both run in-process with imports excluded, in one mode (temperature 0.5), with k = 5 and `n` honoured.
Every step is a tool call: that is the peer's fastest kind, and the only one that needs no download.
"""

import asyncio
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

import click

from otel_consistency_collector import analyze
from otel_consistency_collector.demo.provider import SimulatedProvider
from otel_consistency_collector.model import Decision, Json, ToolCall

STEPS, K, REPLY_SECONDS, TARGET = 15, 5, 0.2, 4
PEER_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_TELEMETRY": "False",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
}


def trajectory(steps: int) -> Json:
    messages: list[Json] = [
        {"role": "system", "content": "Check each order before you answer. " * 150},
        {"role": "user", "content": "Which of my orders are late?"},
    ]
    for step in range(steps):
        function = {"name": "get_order", "arguments": json.dumps({"order": step})}
        call = {"id": f"call_{step}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": "Shipped on time. " * 30})
    schema = {"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]}
    tools = [{"type": "function", "function": {"name": "get_order", "parameters": schema}}]
    return {"trace_id": "benchmark", "model": "gpt-4o", "messages": messages, "tools": tools}


def provide(pipe: Connection) -> None:
    """In a process of its own. It answers each message on the pipe with the `n` of the requests since."""
    chance = random.Random(0)

    def decide(body: Json) -> Decision:
        order = len(body["messages"]) // 2 - 1 + (chance.random() < 0.1)
        return Decision(tool_calls=(ToolCall("get_order", json.dumps({"order": order})),))

    async def serve() -> None:
        async with SimulatedProvider(decide, delay=REPLY_SECONDS) as provider:
            pipe.send(provider.url)
            while await asyncio.to_thread(pipe.recv):
                pipe.send([request.body.get("n", 1) for request in provider.requests])
                provider.requests.clear()

    asyncio.run(serve())


@click.command(help=__doc__)
@click.argument("peer_python", type=click.Path(exists=True))
@click.option("--rounds", default=7, show_default=True)
def main(peer_python: str, rounds: int) -> None:
    pipe, far_end = multiprocessing.Pipe()
    multiprocessing.Process(target=provide, args=(far_end,), daemon=True).start()
    url = pipe.recv()
    scratch = tempfile.TemporaryDirectory()
    os.environ.update(OPENAI_API_KEY="unused", XDG_STATE_HOME=scratch.name)
    peer = subprocess.Popen(
        [os.path.abspath(peer_python), str(Path(__file__).resolve().with_name("analyze_altk_side.py"))],
        env=os.environ | PEER_OFFLINE | {"OPENAI_BASE_URL": url, "OPENAI_API_BASE": url},
        cwd=scratch.name,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def ours(run: Json) -> tuple[float, int]:
        started = time.perf_counter()
        analysis = analyze(run, replay_url=url, k=K, mode="stress")
        scored = analysis.to_json()["summary"]["scored"]
        return time.perf_counter() - started, scored

    def theirs(run: Json) -> tuple[float, int]:
        assert peer.stdin and peer.stdout
        print(json.dumps(run), file=peer.stdin, flush=True)
        seconds, scored = json.loads(peer.stdout.readline())
        return seconds, scored

    sides = {"otel-consistency": ours, "ALTK-Evolve": theirs}
    times: dict[str, list[float]] = {name: [] for name in sides}
    with scratch, peer:
        for steps in (1, *[STEPS] * rounds):  # Both import on first use, so one short run comes first.
            for name, side in sides.items():
                seconds, scored = side(trajectory(steps))
                pipe.send(True)
                assert (scored, pipe.recv()) == (steps, [K] * steps), f"{name} did other work than was asked"
                times[name] += [seconds] * (steps == STEPS)
    pipe.send(False)
    for name, seen in times.items():
        print(f"{name:17} median {median(seen):.2f} s ({min(seen):.2f} to {max(seen):.2f}, {rounds} rounds)")
    speed_up = median(times["ALTK-Evolve"]) / median(times["otel-consistency"])
    print(f"{speed_up:.1f} times as fast; the target is {TARGET}")
    sys.exit(speed_up < TARGET)


if __name__ == "__main__":
    main()
