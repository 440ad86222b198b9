"""Peak memory of `serve` and its comparison process, at a load and at ten times that.

    python -m benchmarks.memory

Every step is stored, replayed at k=5 and compared, with the watch and the inspector running. A run's requests
grow from 5,000 to 80,000 tokens, and the replies are prose and SQL. The provider is simulated.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any

from otel_consistency_collector.model import Decision, Json
from tests.support import spans
from tests.support.processes import peak_memory
from tests.support.provider import call, simulated
from tests.support.service import get, serving
from tests.support.stores import postgres_server

TOKENS = (5_000, 7_000, 10_000, 20_000, 40_000, 80_000)  # Of a run's requests.
SPANS_PER_BATCH = 32
WORDS = ("order", "lamp", "refund", "courier", "invoice", "warranty", "parcel", "address", "delay", "late")

chance = random.Random(0)


def prose(characters: int) -> str:
    sentences = (" ".join(chance.choices(WORDS, k=8)).capitalize() for _ in range(characters // 58))
    return ". ".join(sentences) + "."


def decide(body: Json) -> Decision:
    if len(body["messages"]) % 3:
        return Decision(prose(400))
    query: Decision = call("query", sql=f"SELECT name FROM orders WHERE total > {chance.randrange(3)}")
    return query


def steps(runs: int) -> Iterator[Any]:
    messages = [{"role": "system", "content": prose(16_000)}]
    for run in range(runs):
        del messages[1:]
        for tokens in TOKENS:
            while sum(len(message["content"]) for message in messages) < 4 * tokens:
                messages += [{"role": role, "content": prose(1000)} for role in ("assistant", "user")]
            body = {"model": "gpt-4o", "temperature": 1, "messages": messages}
            tags = {"agent": "support", "run_id": str(run), "task_id": str(run // 3), "outcome": run % 5 > 0}
            yield spans.step(body, spans.reply(prose(400)), **tags)


def peak(runs: int, **store: object) -> int:
    with (
        simulated(decide, delay=1, record=False) as provider,
        serving(replay_url=provider.url, probe_interval=20, **store) as served,
    ):
        made = steps(runs)
        while batch := list(islice(made, SPANS_PER_BATCH)):
            served.send(*batch)
        while served.metrics().finished < runs * len(TOKENS):
            get(served.url)
            time.sleep(3)
        assert served.metrics().sum("steps_scored_total") == runs * len(TOKENS)
        return int(peak_memory(served.process.pid))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, nargs="+", default=[50, 500])
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    for runs in arguments.runs:
        with ExitStack() as stack:
            if arguments.postgres:
                store = {"database_url": stack.enter_context(postgres_server()).new_url()}
            else:
                store = {"data_dir": stack.enter_context(tempfile.TemporaryDirectory())}
            print(f"{runs * len(TOKENS):,} steps: {peak(runs, **store) / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
