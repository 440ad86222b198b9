"""How long each of the inspector's pages takes, with 100,000 steps stored and scored.

The store is filled directly with simulated runs, and a real `serve` is asked over loopback. CPU time is that
process's, so it includes the work that `serve` does in the background, and leaves out a PostgreSQL server's.
"""

import argparse
import http.client
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from statistics import median

from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.compare.forks import partings
from otel_consistency_collector.comparison_workers import ComparisonWorkers
from otel_consistency_collector.metrics import steps as metrics
from otel_consistency_collector.model import Api, Decision, Request, ToolCall
from otel_consistency_collector.patterns import Description, Filer
from otel_consistency_collector.patterns.filing import pattern_id
from otel_consistency_collector.patterns.setups import setup_of
from otel_consistency_collector.patterns.splits import Split, digest
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import Transaction, open_store
from otel_consistency_collector.store.packing import pack
from otel_consistency_collector.store.tables import changes, guidelines, messages, scores
from otel_consistency_collector.store.tables.counters import CounterBuffer
from otel_consistency_collector.store.tables.runs import RUNS, Run
from otel_consistency_collector.store.tables.steps import STEPS, Step

TARGET_MS = 200
REPEATS = 9
DAYS = 6
PATTERN = pattern_id(("shop", "agent-1", "site-1"), digest("`refund.amount` differs"))
POLICY = " ".join(f"Rule number {n} of the policy holds for every order." for n in range(150))
PAGES = (
    "/",
    "/?window=24h",
    "/?window=30d&service=shop&agent=agent-1&model=model-1",
    "/?mode=stress",
    "/reliability",
    "/steps",
    "/steps?service=shop&agent=agent-1&model=model-1&site=site-3",
    "/steps?show=all&page=1900",
    "/steps?show=all&site=matches-nothing",
    "/steps/1",
    "/patterns",
    "/patterns?service=shop&agent=agent-1",
    "/patterns?service=shop&agent=agent-1&site=site-1&order=cost",
    f"/patterns/{PATTERN}",
    "/runs",
    "/runs?agent=matches-nothing",
    "/runs/1",
    f"/traces/{1:032x}",
    "/changes",
    "/changes/1",
    "/guidelines",
    "/guidelines/1",
    "/api/overview",
    "/api/steps",
    "/api/steps/1",
)


def refund(amount: int) -> Decision:
    return Decision(tool_calls=(ToolCall("refund", json.dumps({"order": "W-1", "amount": amount})),))


def fill(tx: Transaction, filer: Filer, total: int, per_run: int, agents: int, sites: int) -> None:
    """Every step has a request of 30 messages and 19 KB. One in five is split.

    Each run is filed with a system prompt of its own, which has 150 sentences and names its customer.
    """
    chance, counts, comparer = random.Random(0), CounterBuffer(), Comparer(Settings.model_validate({}))
    history = [{"role": ("assistant", "user")[n % 2], "content": f"Turn {n}. " * 70} for n in range(30)]
    request = Request(Api.CHAT, {"model": "model", "messages": history})
    [parts] = messages.store(tx, [(1, messages.RequestSplitter().split(request, 1))])
    sets = [[refund(10)] * (5 - dissent) + [refund(20)] * dissent for dissent in range(3)]
    splits = [(candidates, comparer.compare(candidates, live=refund(10))) for candidates in sets]
    forks = [partings(comparer.answers(each, live=refund(10)), found, {}) for each, found in splits]
    described = {
        found: (Split.of(each, refund(10), found, own), [parting.fork for parting in own])
        for (each, found), own in zip(splits, forks, strict=True)
        if own
    }
    blank = Step(
        trace=b"", span=b"", started=0, ended=0, arrived=0, service="shop", agent="", model="", site=""
    )
    blank = replace(blank, state="scored", api=Api.CHAT.value, fidelity="exact")
    blank = replace(blank, parts=parts, decision=pack(refund(10).to_json()))
    runs = total // per_run
    for number in range(1, runs + 1):
        at, agent = tx.now - DAYS * 86_400 * (1 - number / runs), f"agent-{1 + number % agents}"
        run = Run(trace=number.to_bytes(16), name=f"run-{number}", service="shop", agent=agent, steps=per_run)
        run.task, run.outcome = f"task-{chance.randrange(runs // 12 + 1)}", chance.random() < 0.8
        RUNS.insert(tx, replace(run, started=at, touched=at, draw=0, rate=1, rate_is_final=True))
        prompt = [{"role": "system", "content": f"{POLICY} The customer is number {number}."}]
        setup = setup_of(Request(Api.CHAT, {"messages": prompt}))
        blank.version = chance.choice(("1.4", "1.5"))
        for turn in range(per_run):
            step = replace(blank, run=number, trace=run.trace, span=turn.to_bytes(8), started=at, arrived=at)
            step.agent, step.model, step.site = (
                agent,
                f"model-{number % 2}",
                f"site-{chance.randrange(sites)}",
            )
            STEPS.insert(tx, step)
            candidates, found = chance.choices(splits, (80, 14, 6))[0] if step.id > 1 else splits[2]
            score = scores.Score(
                step=step.id,
                mode="faithful",
                at=at,
                endpoint="default",
                stability=found.stability or 0,
                flagged=found.flagged(0.85),
                diverged=False,
                classes=" ".join(map(str, found.groups)),
                live_matches=found.live_matches,
            )
            scores.add(tx, score, candidates, found)
            filer.file(tx, step, score, Description(setup, *described.get(found, ())))
            counts.count(metrics.SEEN, step.service, step.agent, step.model, step.site)
    counts.save(tx)
    answers = changes.pack_answers([changes.Answer(refund(10), 40, 1), changes.Answer(refund(20), 0, 8)])
    moved = [
        changes.ChangedProbe(
            probe=n,
            step=n,
            run=1,
            run_name="",
            service="shop",
            agent="agent-1",
            site="site-1",
            captured=tx.now,
            moved=True,
            answers=answers,
        )
        for n in range(1, 41)
    ]
    changes.save(
        tx, changes.Change(endpoint="default", model="model-1", began=tx.now, detected=tx.now), moved
    )
    for number in range(200):
        guidelines.add(tx, guidelines.Guideline(guidelines.Wording(f"Check rule {number} before a refund.")))
    tx.execute("ANALYZE" if tx.skip_locked else "SELECT 1")  # A PostgreSQL server does this by itself.


def get(port: int, path: str) -> float:
    """Milliseconds."""
    began = time.perf_counter()
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        response.read()
    if response.status not in (200, 302):
        raise SystemExit(f"{path} answered {response.status}.")
    return 1000 * (time.perf_counter() - began)


def cpu_ms(pid: int) -> float:
    """Of all the process's threads, on Linux."""
    return (
        sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6
    )


@contextmanager
def serving(options: dict[str, str]) -> Iterator[tuple[int, int]]:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    flags += [f"--http=127.0.0.1:{port}", "--otlp-http=127.0.0.1:0", "--otlp-grpc=127.0.0.1:0"]
    command = [sys.executable, "-m", "otel_consistency_collector", "serve", "--probe-interval=0", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError):
                    get(port, "/readyz")
                    break
                time.sleep(0.05)
            yield port, process.pid
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--steps-per-run", type=int, default=10)
    parser.add_argument("--agents", type=int, default=4)
    parser.add_argument("--sites", type=int, default=25, help="Of each agent. At least 2.")
    parser.add_argument("--database-url", help="An empty PostgreSQL database. Default: SQLite.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options = {"database_url": arguments.database_url} if arguments.database_url else {"data_dir": folder}
        with closing(open_store(Settings.model_validate(options))) as store, store.write() as tx:
            filer = Filer(store, ComparisonWorkers(Settings.model_validate({})), flag_below=0.85)
            fill(tx, filer, arguments.steps, arguments.steps_per_run, arguments.agents, arguments.sites)
        with serving(options) as (port, pid):
            waited = sum(get(port, f"/api/overview?window={window}") for window in ("7d", "30d"))
            print(f"After a start, the overview's figures were ready in {waited / 1000:.1f} s.")
            print(f"Load average {os.getloadavg()[0]:.1f}.\n\n{'ms':<62}{'median':>8}{'worst':>8}{'CPU':>8}")
            medians = []
            for path in PAGES:
                walls, cpus = [], []
                for _ in range(REPEATS):
                    before = cpu_ms(pid)
                    walls.append(get(port, path))
                    cpus.append(cpu_ms(pid) - before)
                medians.append(median(walls))
                print(f"{path:<62}{median(walls):>8.0f}{max(walls):>8.0f}{median(cpus):>8.0f}")
    print(f"\nSlowest median: {max(medians):.0f} ms. Target: {TARGET_MS} ms.")
    sys.exit(max(medians) >= TARGET_MS)


if __name__ == "__main__":
    main()
