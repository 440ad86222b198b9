"""Kills replicas at random moments while spans flow in and replays flow out."""

import itertools
import random
import threading
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPException

from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.tables import counters
from otel_consistency_collector.store.tables.steps import waiting as waiting_steps
from tests.support import spans
from tests.support.pipeline import chat
from tests.support.processes import eventually
from tests.support.provider import coin, simulated
from tests.support.service import new_addresses, serving

STEPS_PER_RUN = 4


@dataclass(frozen=True)
class StepCounters:
    seen: int
    scored: int
    skipped: int
    waiting: int
    scores: int  # Rows, as against the counter.

    @property
    def balance(self):
        return self.seen == self.scored + self.skipped + self.waiting and self.scored == self.scores


def books(store):
    with store.read() as tx:
        counts = counters.read(tx).items()
        seen, scored, skipped = (
            int(sum(n for (name, _), n in counts if name == f"agent_consistency_steps_{word}_total"))
            for word in ("seen", "scored", "skipped")
        )
        waiting = waiting_steps(tx)[0]
        # Extra steps have counters of their own.
        scores = tx.value(
            "SELECT count(*) FROM scores JOIN steps ON steps.id = scores.step WHERE steps.weight > 0"
        )
        return StepCounters(seen, scored, skipped, waiting, scores)


class Sender(threading.Thread):
    """Sends each half of a run to any replica until one acknowledges it, and some halves twice."""

    def __init__(self, urls):
        super().__init__(daemon=True)
        self.urls, self.acknowledged, self.stop = urls, 0, threading.Event()
        self._chance = random.Random(1)

    def run(self):
        for number in itertools.takewhile(lambda _: not self.stop.wait(0.1), itertools.count()):
            made = chat(str(number), STEPS_PER_RUN, run_id=str(number), agent="support")
            for half in (made[:2], made[2:], *[made[:2]] * (number % 3 == 0)):
                while not self._post(spans.export(half)):
                    time.sleep(0.05)
            self.acknowledged += STEPS_PER_RUN

    def _post(self, request):
        try:
            return spans.post(self._chance.choice(self.urls), request) == 200
        except (OSError, HTTPException):
            return False


@dataclass(frozen=True)
class Aftermath:
    acknowledged: int
    runs: int
    books: StepCounters
    billed: int
    allowed: float


def kill_at_random(
    store_options, kills, replicas=1, tokens_per_hour=1e9, drain=True, longest_wait=3, in_money=False
):
    """`in_money` gives the same day's worth as `spend_per_day`, at a millionth for a token."""
    chance, began = random.Random(0), time.monotonic()
    with (
        simulated(coin("yes", "no"), delay=0.2, record=False) as provider,
        closing(open_store(Settings(**store_options))) as store,
        ExitStack() as everything,
    ):
        options = store_options | {
            "replay_url": provider.url,
            "tokens_per_hour": tokens_per_hour,
            "output_cap": 16,
        }
        if in_money:
            money = {"spend_per_day": 24 * tokens_per_hour / 1e6, "prices": {"m": {"input": 1, "output": 1}}}
            options |= money | {"tokens_per_hour": 1e9}
        addresses = [new_addresses() for _ in range(replicas)]
        lives = [everything.enter_context(ExitStack()) for _ in addresses]
        served = [
            life.enter_context(serving(**options, **at)) for life, at in zip(lives, addresses, strict=True)
        ]
        sender = Sender([replica.otlp for replica in served])
        sender.start()
        for _ in range(kills):
            time.sleep(chance.uniform(0, longest_wait))
            victim = chance.randrange(replicas)
            served[victim].process.kill()
            lives[victim].close()
            assert books(store).balance
            served[victim] = lives[victim].enter_context(serving(**options, **addresses[victim]))
        sender.stop.set()
        sender.join()
        if drain:
            eventually(lambda: not books(store).waiting, seconds=120)
        with store.read() as tx:
            runs = tx.value("SELECT count(*) FROM runs")
        allowed = tokens_per_hour * (24 + (0 if in_money else time.monotonic() - began) / 3600)
        return Aftermath(sender.acknowledged, runs, books(store), provider.billed.total, allowed)
