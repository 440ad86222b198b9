"""Ingest on PostgreSQL across a network's delay, by one replica and by two; and of a trace that never ends.

    python -m benchmarks.ingest_replicas RUNS.json.gz

It starts its own PostgreSQL, and a relay in front of it that adds the delay and counts round trips.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import chain, count, islice, zip_longest
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from tests.support import spans, tau_bench
from tests.support.chaos import books
from tests.support.pipeline import Pipeline
from tests.support.processes import eventually
from tests.support.relay import relayed
from tests.support.service import serving
from tests.support.stores import Postgres, postgres_server

RUNS_PER_BATCH = 32


def stream(runs: Sequence[Any], number: int, length: int) -> list[Any]:
    """One sender's batches, each with the next step of 32 runs. It waits for each to be acknowledged."""
    slots: list[list[Any]] = [[] for _ in range(RUNS_PER_BATCH)]
    for run in runs:
        trace, steps = os.urandom(16), tau_bench.distinct_copy(run, number)["steps"]
        if len(slot := min(slots, key=len)) < length:
            slot += [
                spans.step(*step, trace_id=trace, parent_id=trace[:8], agent="airline") for step in steps
            ]
    return [spans.export(filter(None, made)) for made in islice(zip_longest(*slots), length)]


def size(requests: Sequence[Any]) -> int:
    return sum(len(request.resource_spans[0].scope_spans[0].spans) for request in requests)


def spans_per_second(
    postgres: Postgres, streams: Sequence[Sequence[Any]], replicas: int, delay: float
) -> float:
    with relayed(url := postgres.new_url(), delay / 2) as relay, ExitStack() as stack:
        served = [stack.enter_context(serving(database_url=relay.url, run_idle=5)) for _ in range(replicas)]

        def send(number: int, requests: Sequence[Any]) -> None:
            for turn, request in enumerate(requests):  # In turn, as behind a load balancer.
                while spans.post(served[(number + turn) % replicas].otlp, request) != 200:
                    time.sleep(0.1)

        with ThreadPoolExecutor(len(streams)) as senders:
            list(senders.map(send, count(), [own[:2] for own in streams]))  # Opens the connections.
            began = time.monotonic()
            list(senders.map(send, count(), [own[2:] for own in streams]))
            seconds = time.monotonic() - began
        with closing(open_store(Settings(database_url=url))) as store:
            eventually(lambda: books(store).seen == size(list(chain(*streams))))
    return sum(size(own[2:]) for own in streams) / seconds


def round_trips(postgres: Postgres, requests: Sequence[Any]) -> list[int]:
    with relayed(postgres.new_url()) as relay, closing(open_store(Settings(database_url=relay.url))) as store:
        pipeline, counts = Pipeline(store), []
        for request in requests:
            before = relay.round_trips
            pipeline.intake.store(store, pipeline.reader.traces(request), lambda service: 1)
            counts.append(relay.round_trips - before)
    return counts


def server_seconds(postgres: Postgres) -> float:
    """Those of the server's connections."""
    server = psutil.Process(int((postgres.folder / "data/postmaster.pid").read_text().split()[0]))
    connections = [each for each in server.children() if "127.0.0.1" in " ".join(each.cmdline())]
    nanoseconds = (Path(f"/proc/{each.pid}/schedstat").read_text().split()[0] for each in connections)
    return sum(map(int, nanoseconds)) / 1e9


def growth(postgres: Postgres, runs: Sequence[Any], **options: Any) -> tuple[float, float]:
    """CPU milliseconds, the server's included, to add 20 steps to a trace of about 400 and of about 4,000."""
    steps = chain.from_iterable(tau_bench.distinct_copy(run, n)["steps"] for n in range(2) for run in runs)
    trace, seconds = os.urandom(16), []
    with closing(open_store(Settings(**options))) as store:
        pipeline = Pipeline(store)
        for number in range(210):
            made = [spans.step(*step, trace_id=trace, parent_id=trace[:8]) for step in islice(steps, 20)]
            batch, is_timed = pipeline.reader.traces(spans.export(made)), 10 <= number < 30 or number >= 190
            server, began = is_timed and server_seconds(postgres), time.process_time()
            pipeline.intake.store(store, batch, lambda service: 1)
            if is_timed:
                seconds.append(time.process_time() - began + server_seconds(postgres) - server)
    return 1000 * median(seconds[:20]), 1000 * median(seconds[20:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--milliseconds", type=float, default=5, help="Added to each round trip.")
    parser.add_argument("--batches", type=int, default=30, help="From each sender.")
    parser.add_argument("--tries", type=int, default=3)
    arguments = parser.parse_args()
    runs = tau_bench.load(arguments.runs)
    streams = [stream(runs, number, arguments.batches) for number in range(2)]
    with postgres_server() as postgres, tempfile.TemporaryDirectory() as folder:
        counts = round_trips(postgres, streams[0])
        print(f"Round trips for a batch: {min(counts)} to {max(counts)}, mostly {median(counts):.0f}")
        for name, options in (
            ("SQLite", {"data_dir": folder}),
            ("PostgreSQL", {"database_url": postgres.new_url()}),
        ):
            early, late = growth(postgres, runs, **options)
            print(f"One trace on {name}: {early:.1f} CPU ms at 400 steps, {late:.1f} ms at 4,000")
        for _ in range(arguments.tries):
            one, shared, two = (
                spans_per_second(postgres, streams[:senders], replicas, arguments.milliseconds / 1000)
                for senders, replicas in ((1, 1), (2, 1), (2, 2))
            )
            print(
                f"Spans a second: {one:.0f} from one sender to one replica, {shared:.0f} from two to one, "
                f"{two:.0f} from two to two, {two / one:.2f} and {two / shared:.2f} times those. "
                f"Load average {os.getloadavg()[0]:.1f}"
            )


if __name__ == "__main__":
    main()
