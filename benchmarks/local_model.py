"""The whole flow on a real model: the example agent, llama.cpp, `serve`, Prometheus and Alertmanager.

    python -m benchmarks.local_model flips MODEL_FOLDER  # Flip rates by site, at temperature 0.7.
    python -m benchmarks.local_model swap MODEL_FOLDER   # Q4_0, Q5_1 or a restart after Q8_0, when greedy.

MODEL_FOLDER is that of examples/local_model/model.sh, which builds the model there if need be.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from otel_consistency_collector.settings import StoreSettings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.tables import probes
from tests.support.needs import ROOT
from tests.support.paging import PROVIDER_CHANGED, paging
from tests.support.processes import clean_environment, eventually, free_port, running
from tests.support.service import cli, get, serving

EXAMPLE = ROOT / "examples/local_model"
PORT = free_port()
URL = f"http://127.0.0.1:{PORT}/v1"
PATIENCE = 3600
PASSES = 2  # After each restart.
ONE_SLOT = ("--parallel", "1")  # Every further slot would read the long prompts again.


@contextmanager
def model(folder: Path, weights: str, *options: str) -> Iterator[None]:
    with running(
        [EXAMPLE / "model.sh", folder, weights, PORT, *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ):
        eventually(lambda: get(f"http://127.0.0.1:{PORT}/health"), PATIENCE)
        yield


def run_agent(served: Any, temperature: float, *options: str) -> None:
    variables = clean_environment(
        OTEL_CONSISTENCY_ENDPOINT=served.otlp,
        OTEL_SERVICE_NAME="bike-shop",
        **{f"OTEL_{signal}_EXPORTER": "none" for signal in ("TRACES", "METRICS", "LOGS")},
    )
    launcher = Path(sys.executable).with_name("opentelemetry-instrument")
    command = [str(launcher), sys.executable, "agent.py", f"--url={URL}", f"--temperature={temperature}"]
    said = subprocess.run(
        [*command, *options], cwd=EXAMPLE, env=variables, check=True, capture_output=True, text=True
    )
    print(said.stdout.splitlines()[-1], flush=True)
    served.until(lambda now: not now.sum("queue_depth"), PATIENCE)


def flips(folder: Path, work: Path) -> None:
    with (
        model(folder, "Q8_0"),
        serving(replay_url=URL, data_dir=work / "store", replay_concurrency=1, run_idle=2) as served,
        paging(work, served.url) as (monitor, _),
    ):
        run_agent(served, 0.7)
        time.sleep(3)  # For the next scrape.
        steps, flagged, stable = (
            monitor.query(f"sum by (site) (agent_consistency_{name})", by="site")
            for name in ("steps_scored_total", "steps_flagged_total", "step_stability_sum")
        )
    for site, count in steps.items():
        rate = 1 - stable[site] / count
        print(f"{site:14} {count:3.0f} steps  {flagged[site]:3.0f} flagged  flip rate {rate:.2f}")


def swap(folder: Path, work: Path) -> None:
    """Each restart begins from the same store, as it was after the first pass. Probes play no part."""
    options = {
        "replay_url": URL,
        "probes": 1,
        "replay_concurrency": 1,
        "tokens_per_hour": 100_000,
        "judge": False,
    }
    with model(folder, "Q8_0", *ONE_SLOT):
        with serving(data_dir=work / "first", **options) as served:
            run_agent(served, 0, "--tickets=5")
        with serving(data_dir=work / "first", probe_interval=3600, **options) as served:
            now = served.until(lambda now: now.sum("probe_last_pass_timestamp_seconds"), PATIENCE)
    figures = {name: now.sum(name) for name in ("steps_scored_total", "watch_armed", "canaries")}
    print(f"After the first pass: {figures}", flush=True)
    for weights in ("Q4_0", "Q5_1", "Q8_0"):
        data_dir = shutil.copytree(work / "first", work / weights / "store")
        with (
            model(folder, weights, *ONE_SLOT),
            serving(data_dir=data_dir, probe_interval=1, **options) as served,
            paging(work / weights, served.url) as (_, alerts),
        ):
            served.until(
                lambda now, at=data_dir: now.sum("provider_changed") or passes(at) > PASSES, PATIENCE
            )
            count, now = passes(data_dir) - 1, served.metrics()
            if now.sum("provider_changed"):
                eventually(lambda alerts=alerts: PROVIDER_CHANGED in alerts)
            else:
                time.sleep(20)  # For the rules' next evaluation.
        print(f"{weights}, {count} whole passes later. At the webhook: {sorted(set(alerts))}")
        print(
            cli("changes", "show" if now.sum("provider_changed") else "list", data_dir=data_dir).stdout,
            flush=True,
        )


def passes(data_dir: Path) -> int:
    with closing(open_store(StoreSettings(data_dir=data_dir))) as store, store.read() as tx:
        return sum(state.watch.passes for state in probes.states(tx))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=["flips", "swap"])
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        (flips if arguments.experiment == "flips" else swap)(arguments.folder, Path(work))


if __name__ == "__main__":
    main()
