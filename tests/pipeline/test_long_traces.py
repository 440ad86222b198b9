"""A trace that never ends."""

import os
from contextlib import closing

import pytest

from otel_consistency_collector.pipeline.deduplication import LONG_TRACE
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from tests.support import spans
from tests.support.pipeline import Pipeline, conversation

TRACE, ROOT = b"t" * 16, b"r" * 8


def made(number, make=spans.step, **options):
    [step] = conversation(f"Task {number}", 1)
    return make(
        *step, **{"trace_id": TRACE, "parent_id": ROOT, "started": 1000 + number, "seconds": 0.5, **options}
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "tags", [lambda n: {}, lambda n: {"run_id": f"{n // 5}"}], ids=["one run", "many runs"]
)
def test_a_batch_makes_the_database_do_as_much_at_4000_steps_as_at_400(timed_store, tags):
    pipeline, work = Pipeline(timed_store), {}

    def instructions(batch):
        counted = []
        timed_store._writer.set_progress_handler(lambda: counted.append(1), 10)
        pipeline.intake.store(timed_store, batch, lambda service: 1)
        return len(counted)

    for first in range(0, 4001, 200):
        batch = pipeline.reader.traces(spans.export([made(n, **tags(n)) for n in range(first, first + 200)]))
        work[first] = instructions(batch)
    assert pipeline.rows("steps") == 4200 and work[4000] < 1.05 * work[400]


@pytest.mark.slow
@pytest.mark.parametrize("statistics", ["none", "of short traces", "of this trace"])
def test_postgresql_reads_as_few_rows_at_4000_steps_as_at_400(postgres, statistics):
    read = (
        "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class "
        "WHERE relnamespace = current_schema()::regnamespace"
    )
    with closing(open_store(Settings(database_url=postgres.new_url()))) as store:
        pipeline, rows = Pipeline(store), []

        def batch(first, last):
            tagged = [made(n, run_id=f"{n // 5}") for n in range(first, last)]
            agent = spans.span(trace_id=TRACE, parent_id=ROOT, started=1000 + first, seconds=5, agent="a")
            return pipeline.reader.traces(spans.export([*tagged, agent]))

        if statistics == "of short traces":
            pipeline.send(*[made(10_000 + n, trace_id=os.urandom(16), parent_id=b"") for n in range(1000)])
            store.transact(lambda tx: tx.execute("ANALYZE steps, runs, messages"))
        for first, last in (0, 400), (420, 4000):
            pipeline.take(batch(first, last))
            if statistics == "of this trace":
                store.transact(lambda tx: tx.execute("ANALYZE steps, runs, messages"))
            with store.write() as tx:
                before = tx.value(read)
                pipeline.intake.process(tx, batch(last, last + 20), lambda service: 1)
                rows.append(tx.value(read) - before)
    assert 0 < rows[1] < min(1000, 1.1 * rows[0])


def test_far_back_in_a_long_trace_copies_twins_and_agents_still_find_their_steps(store):
    pipeline, stored = Pipeline(store), [made(n) for n in range(4 * LONG_TRACE)]
    child = made(-1, started=5000, parent_id=(gateway := os.urandom(8)))  # By a clock that is far ahead.
    pipeline.send(*stored, child)
    pipeline.send(stored[5])
    pipeline.send(made(10, spans.openinference_step, started=1010.1, seconds=0.1), scope="oi")
    pipeline.send(made(20, spans.openinference_step, parent_id=stored[20].span_id, started=9000), scope="oi")
    pipeline.send(made(-1, spans.openinference_step, span_id=gateway, started=1), scope="oi")
    pipeline.send(spans.span(trace_id=TRACE, parent_id=ROOT, started=1030, seconds=100, agent="helper"))
    found = pipeline.steps()
    assert len(found) == len(stored) + 1
    assert [step.started for step in found if step.agent == "helper"] == list(range(1030, 1130))
