"""Ingest of tau-bench's steps as OTLP protobuf, a trace for each run, beside Arize Phoenix.

    python -m benchmarks.ingest_speed RUNS.json.gz --phoenix PHOENIX_VENV/bin/python

CPU is the server's, from when it is ready until every span is stored and every run has ended.
"""

import argparse
import os
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import psutil

from otel_consistency_collector.store.engines.sqlite import FILE_NAME
from tests.support import spans, tau_bench
from tests.support.processes import clean_environment, eventually, free_port, running
from tests.support.provider import coin, simulated
from tests.support.service import get, serving

SPANS_PER_BATCH = 100
FORMS: dict[str, Callable[..., Any]] = {
    "ours": spans.step,
    "openinference": partial(spans.openinference_step, flattened=False),
    "openinference-flattened": spans.openinference_step,
}
# Phoenix has no setting that keeps its gRPC port on loopback.
PHOENIX = """
import sys, grpc.aio._server as aio
bind = aio.Server.add_insecure_port
aio.Server.add_insecure_port = lambda self, address: bind(self, address.replace("[::]", "127.0.0.1"))
from phoenix.server.main import main
sys.argv = ["phoenix", "serve"]
main()
"""


@dataclass(frozen=True)
class Figures:
    spans: int
    cpu_seconds: float
    peak_bytes: int
    stored_bytes: int

    @property
    def speed(self) -> float:
        return self.spans / self.cpu_seconds

    def __str__(self) -> str:
        return (
            f"{self.spans:6} spans  {self.cpu_seconds:6.2f} CPU s  {self.speed:7,.0f} a CPU second  "
            f"{self.peak_bytes / 1e6:4.0f} MB peak  {self.stored_bytes / self.spans:7,.0f} bytes a span"
        )


def batches(runs: Sequence[Any], form: str, copies: int, interleaved: bool = False) -> Iterator[Any]:
    def spans_of(run: Any) -> Iterator[Any]:
        trace = os.urandom(16)
        for step in run["steps"]:
            yield FORMS[form](*step, trace_id=trace, parent_id=trace[:8], agent="airline")

    def made() -> Iterator[Any]:
        for number in range(copies):
            by_run = [spans_of(tau_bench.distinct_copy(run, number)) for run in runs]
            ordered = chain.from_iterable(zip_longest(*by_run) if interleaved else by_run)
            yield from (span for span in ordered if span is not None)

    remaining = made()
    while batch := list(islice(remaining, SPANS_PER_BATCH)):
        yield spans.export(batch)


def load(
    pid: int, url: str, requests: Sequence[Any], done: Callable[[int], object]
) -> tuple[int, float, int]:
    server, sent = psutil.Process(pid), 0
    began = sum(server.cpu_times()[:4])
    for request in requests:
        while spans.post(url, request) != 200:
            time.sleep(0.5)
        sent += len(request.resource_spans[0].scope_spans[0].spans)
    while not done(sent):
        time.sleep(0.5)
    status = Path(f"/proc/{pid}/status").read_text()
    return sent, sum(server.cpu_times()[:4]) - began, int(status.split("VmHWM:")[1].split()[0]) * 1024


def size_of(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())


def value(store: Path, query: str) -> Any:
    """Read from outside, so that waiting costs the server nothing."""
    with closing(sqlite3.connect(store, timeout=60)) as database:
        return database.execute(query).fetchone()[0]


def ours(requests: Sequence[Any], **options: object) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        with serving(data_dir=folder, run_idle=1, **options) as served:

            def done(sent: int) -> bool:
                ended = value(Path(folder, FILE_NAME), "SELECT sum(steps) FROM runs WHERE opened IS NULL")
                return ended == sent and served.metrics().finished == sent

            measured = load(served.process.pid, served.otlp, requests, done)
        return Figures(*measured, size_of(folder))


def phoenix(python: str, requests: Sequence[Any]) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        variables = clean_environment(
            PHOENIX_WORKING_DIR=folder,
            PHOENIX_HOST="127.0.0.1",
            PHOENIX_PORT=str(port),
            PHOENIX_GRPC_PORT=str(free_port()),
            PHOENIX_TELEMETRY_ENABLED="false",
            PHOENIX_ALLOW_EXTERNAL_RESOURCES="false",
            PHOENIX_ALLOWED_SANDBOX_PROVIDERS="NONE",
            PHOENIX_DISABLE_AGENT_ASSISTANT="true",
            LITELLM_LOCAL_MODEL_COST_MAP="true",
        )

        def done(sent: int) -> bool:
            return value(Path(folder, "phoenix.db"), "SELECT count(*) FROM spans") == sent

        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with running([python, "-c", PHOENIX], env=variables, **quiet) as process:
            eventually(lambda: get(f"http://127.0.0.1:{port}/healthz"), seconds=300)
            time.sleep(10)  # Its start-up goes on after it answers.
            measured = load(process.pid, f"http://127.0.0.1:{port}", requests, done)
        return Figures(*measured, size_of(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--phoenix", help="A Python that has arize-phoenix.")
    parser.add_argument("--form", choices=FORMS, default="openinference")
    parser.add_argument("--replay", action="store_true", help="Replay every step, for the peak memory.")
    parser.add_argument("--copies", type=int, default=10, help="Of the runs, for the larger load.")
    arguments = parser.parse_args()
    runs = tau_bench.load(arguments.runs)
    once = list(batches(runs, arguments.form, 1))
    print(f"{arguments.form} spans, {sum(request.ByteSize() for request in once) / 1e6:.0f} MB for one copy")
    if arguments.replay:
        with simulated(coin("yes", "no"), record=False) as provider:
            for requests in (once, list(batches(runs, arguments.form, arguments.copies))):
                print(f"with replay  {ours(requests, replay_url=provider.url, k=2, probe_interval=5)}")
        return
    peer = arguments.phoenix and phoenix(arguments.phoenix, once)
    if peer:
        print(f"{'Phoenix':27}{peer}")
    for copies, tries in ((1, 3), (arguments.copies, 1)):
        for layout in ("whole runs", "interleaved"):  # The second is as if all the runs went on at once.
            requests = list(batches(runs, arguments.form, copies, interleaved=layout == "interleaved"))
            for rate in (1, 0.01):
                results = sorted(
                    (ours(requests, sample_rate=rate) for _ in range(tries)), key=lambda r: r.speed
                )
                ratios = "".join(f"  {each.speed / peer.speed:.0f}x" for each in results) if peer else ""
                print(f"{layout:11} sampling {rate:<4}  {results[tries // 2]}{ratios}")


if __name__ == "__main__":
    main()
