"""A scrape's size and time, and the memory of `serve`, with 2,000 agents that report outcomes.

    python -m benchmarks.many_agents [--replay]

The 200 busiest agents come last, when every label place has been taken. The provider is simulated.
"""

import argparse
import gzip
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tests.support import spans
from tests.support.pipeline import conversation
from tests.support.processes import peak_memory
from tests.support.provider import coin, simulated
from tests.support.service import Metrics, get, serving

BUSIEST = 200
SERVICES = 10


def runs_of(agent: str, tasks: int, repeats: int) -> Iterator[Any]:
    chance = random.Random(agent)
    for task in range(tasks):
        for repeat in range(repeats):
            run, success = f"{agent}/{task}/{repeat}", chance.random() < 0.8
            ((body, reply),) = conversation(run, 1)
            tags = {"agent": agent, "run_id": run, "task_id": str(task), "outcome": success}
            yield spans.step(body | {"temperature": 1}, reply, **tags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=2000)
    parser.add_argument("--replay", action="store_true", help="Score every step too.")
    arguments = parser.parse_args()
    quiet = [(f"quiet-agent-{number}", 1, 2) for number in range(arguments.agents - BUSIEST)]
    busy = [(f"busy-agent-{number}", 3, 5) for number in range(BUSIEST)]
    with tempfile.TemporaryDirectory() as folder, simulated(coin("yes", "no"), record=False) as provider:
        options = {"replay_url": provider.url} if arguments.replay else {}
        with serving(data_dir=folder, **options) as served:
            sent = 0
            for agents in (quiet, busy):
                for service in range(SERVICES):
                    made = (span for agent in agents[service::SERVICES] for span in runs_of(*agent))
                    while batch := list(islice(made, 100)):
                        served.send(*batch, service=f"service-{service}")
                        sent += len(batch)
            while "queue_depth 0.0" not in get(f"{served.url}/metrics"):
                time.sleep(5)
            time.sleep(45)  # For the estimates.
            times = []
            for _ in range(10):
                began, page = time.perf_counter(), get(f"{served.url}/metrics")
                times.append(time.perf_counter() - began)
                time.sleep(2)
            peak = peak_memory(served.process.pid)
    metrics = Metrics(page)
    gauged = {sample.labels["agent"] for sample in metrics.series("pass_hat_k_ratio", k="5")}
    print(f"{len(page) / 1e6:.1f} MB, {len(gzip.compress(page.encode())) / 1e6:.2f} MB compressed")
    print(f"{len(metrics.samples):,} series in {statistics.median(times):.2f} s, {max(times):.2f} s at worst")
    print(f"{peak / 1e6:.0f} MB of memory at the peak")
    print(f"{len(gauged & {name for name, *_ in busy})} of the {BUSIEST} busiest agents have gauges")
    print(f"{metrics.sum('agents', series='shared'):.0f} agents share a series")
    print(f"{metrics.sum('steps_seen_total'):.0f} of {sent} steps are counted")


if __name__ == "__main__":
    main()
