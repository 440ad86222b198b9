"""Sends `soak_traffic` to real replicas, while it kills them and takes the store and the provider away."""

import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPException

from otel_consistency_collector.model import Unavailable
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from tests.support import spans
from tests.support.chaos import StepCounters, books
from tests.support.processes import eventually, peak_memory
from tests.support.provider import error, hang, raw, simulated
from tests.support.service import get, new_addresses, serving
from tests.support.soak_traffic import SHOP, STEPS_PER_RUN, Traffic

_PATIENCE = 1200  # Seconds, for anything that must come about.
_PROVIDER_FAULTS = (error(500), error(429, headers={"retry-after": "1"}), raw(b"<html>"), hang)


@dataclass
class Findings:
    acknowledged: int = 0
    books: StepCounters | None = None
    scraped_as_seen: int = 0  # Summed over the replicas.
    spoilt_runs: int = 0  # Of the shop: lost, split, or with the wrong steps or outcome.
    billed: int = 0
    allowed: float = 0
    skips: Counter = field(default_factory=Counter)
    flip_rate: float = 0
    true_flip_rate: float = 0
    shop_steps_scored: int = 0
    store_bytes: int = 0
    max_store_bytes: int = 0
    busy_agents_without_gauges: int = 0
    tracebacks: list = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    peak_memory: int = 0
    seconds: dict = field(default_factory=lambda: {"/readyz": [], "/metrics": []})  # Of those that gave 200.

    @property
    def broken_promises(self):
        promises = {
            "Every acknowledged step is counted once": self.books.seen == self.acknowledged,
            "So it is in the scrapes' sum": self.scraped_as_seen == self.acknowledged,
            "Each is scored once, skipped or waiting": self.books.balance,
            "The shop's runs are whole": not self.spoilt_runs,
            "The budget holds": self.billed <= self.allowed,
            "The budget was needed": self.skips["budget"] > 0,
            "The flip rate is within 0.01": abs(self.flip_rate - self.true_flip_rate) <= 0.01,
            "The store is within its limit": self.store_bytes <= self.max_store_bytes,
            "The busiest agents have gauges": not self.busy_agents_without_gauges,
            "No fault of ours was logged": not self.tracebacks,
        }
        return [promise for promise, is_kept in promises.items() if not is_kept]


class Soak:
    """`postgres` is a server that may be restarted. `options` are settings, and name a store."""

    def __init__(self, mix, *, seed=0, replicas=1, postgres=None, **options):
        self._traffic, self._chance = Traffic(mix, seed), random.Random(seed)
        self._postgres, self._addresses = postgres, [new_addresses() for _ in range(replicas)]
        self._options = {
            "sample_rate": 0.5,
            "run_idle": 2,
            "probe_interval": 60,
            "replay_timeout": 20,
        } | options
        self._over, self.findings = threading.Event(), Findings()

    def run(self, *, kills, store_outages, provider_outages):
        faults = [self._kill] * kills + [self._stop_store] * store_outages
        faults += [self._fail_provider] * provider_outages
        self._chance.shuffle(faults)
        with ExitStack() as stack:
            began = time.monotonic()
            self._provider = stack.enter_context(simulated(self._traffic.decide, delay=0.2, record=False))
            self._store = stack.enter_context(closing(open_store(Settings(**self._options))))
            self._lives = [stack.enter_context(ExitStack()) for _ in self._addresses]
            self._served = [self._start(number) for number in range(len(self._addresses))]
            senders = stack.enter_context(ThreadPoolExecutor(4))
            stack.callback(self._over.set)
            watching = senders.submit(self._watch_health)
            for fault, batches in zip(faults, self._traffic.parts(len(faults)), strict=True):
                again = self._chance.sample(batches, len(batches) // 10)  # As if their answers were lost.
                sending = [senders.submit(self._send, batch.request) for batch in (*batches, *again)]
                self._chance.choice(sending[: len(sending) * 3 // 4]).result()
                fault()
                for each in sending:
                    each.result()
                self.findings.acknowledged += sum(batch.steps for batch in batches)
            self._settle()
            self._over.set()
            watching.result()
            self._examine()
            hours = (time.monotonic() - began) / 3600
        self.findings.billed = self._provider.billed.total
        self.findings.allowed = self._options["tokens_per_hour"] * (24 + hours)
        return self.findings

    def _start(self, number):
        options = self._options | self._addresses[number] | {"replay_url": self._provider.url}
        return self._lives[number].enter_context(serving(**options))

    def _send(self, request):
        deadline = time.monotonic() + _PATIENCE
        while not self._over.is_set():
            with suppress(OSError, HTTPException):
                if spans.post(random.choice(self._addresses)["otlp_http"], request) == 200:
                    return
            assert time.monotonic() < deadline, "a batch was refused for good"
            time.sleep(0.2)

    def _watch_health(self):
        while not self._over.wait(5):
            address = random.choice(self._addresses)["http"]
            for path, seconds in self.findings.seconds.items():
                with suppress(OSError, HTTPException):
                    began = time.monotonic()
                    get(f"http://{address}{path}")
                    seconds.append(time.monotonic() - began)

    def _kill(self):
        self.findings.faults["kills"] += 1
        victim = self._chance.randrange(len(self._served))
        self._note(self._served[victim])
        self._served[victim].process.kill()
        self._lives[victim].close()
        assert self._read(books).balance
        self._served[victim] = self._start(victim)

    def _stop_store(self):
        self.findings.faults["store outages"] += 1
        if self._postgres:
            self._postgres.stop()
            time.sleep(3)
            self._postgres.start()
            return
        with closing(sqlite3.connect(self._store.path, timeout=_PATIENCE, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            time.sleep(11)  # Longer than a writer waits.

    def _fail_provider(self):
        self.findings.faults["provider outages"] += 1
        for fault in _PROVIDER_FAULTS:
            self._provider.fail(fault, times=3)
        time.sleep(2)
        self._provider.go_down()
        time.sleep(2)
        self._provider.come_up()

    def _read(self, read):
        """Our own connections break too when PostgreSQL restarts."""

        def attempt():
            with suppress(Unavailable):
                return [read(self._store)]

        return eventually(attempt, _PATIENCE)[0]

    def _rows(self, query):
        def read(store):
            with store.read() as tx:
                return tx.all(query)

        return self._read(read)

    def _settle(self):
        """Wait until the runs have ended and the shop's are scored. Others may wait for the budget."""
        self._provider.heal()
        unfinished = (
            "SELECT 1 FROM runs WHERE opened IS NOT NULL UNION SELECT 1 FROM queue WHERE service = 'shop'"
        )
        eventually(lambda: not self._rows(unfinished), _PATIENCE)
        # By then no agent has run lately, so that their runs in all say which are the busiest.
        settled = time.time() + 3600 * self._options["label_idle_hours"]
        first = self._served[0]
        first.until(lambda now: now.sum("estimates_timestamp_seconds") > settled, _PATIENCE)
        with suppress(AssertionError):  # The findings will say.
            first.until(lambda now: self._traffic.busy_agents <= _gauged(now), 120)

    def _examine(self):
        found, traffic = self.findings, self._traffic
        scrapes = [eventually(served.metrics) for served in self._served]
        found.scraped_as_seen = round(sum(scrape.sum("steps_seen_total") for scrape in scrapes))
        for sample in (sample for scrape in scrapes for sample in scrape.series("steps_skipped_total")):
            found.skips[sample.labels["reason"]] += round(sample.value)
        found.flip_rate, found.true_flip_rate = scrapes[0].sum("flip_ratio", **SHOP), traffic.true_flip_rate
        found.busy_agents_without_gauges = len(traffic.busy_agents - _gauged(scrapes[0]))
        found.books = self._read(books)
        stored = Counter(self._rows("SELECT name, steps, outcome FROM runs WHERE service = 'shop'"))
        sent = Counter((name, STEPS_PER_RUN, outcome) for name, outcome in traffic.outcomes.items())
        found.spoilt_runs = (stored - sent).total() + (sent - stored).total()
        [(found.shop_steps_scored,)] = self._rows(
            "SELECT count(*) FROM steps WHERE service = 'shop' AND state = 'scored' AND weight > 0"
        )
        with self._store.read() as tx:
            found.store_bytes, found.max_store_bytes = tx.live_size(), self._options["max_store_bytes"]
        for served in self._served:
            self._note(served)

    def _note(self, served):
        self.findings.peak_memory = max(self.findings.peak_memory, peak_memory(served.process.pid))
        self.findings.tracebacks += [text[:3000] for text in served.log.split("Traceback")[1:]]


def _gauged(scrape):
    return {sample.labels["agent"] for sample in scrape.series("mean_at_k_ratio")}
