"""A comparison that does not end delays no health check, scrape or lease."""

import itertools
import os
from contextlib import closing

import pytest

from otel_consistency_collector import comparison_workers
from otel_consistency_collector.comparison_workers import ComparisonInput, ComparisonWorkers
from otel_consistency_collector.model import Decision
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from tests.support import spans
from tests.support.processes import eventually
from tests.support.provider import simulated
from tests.support.service import serving

pytestmark = pytest.mark.slow

# The C function keeps the interpreter's lock while it waits to read, as a regular expression would.
PLUGIN = """
import ctypes, os, pathlib

class Stuck:
    def same(self, left, right):
        gate = pathlib.Path(__file__).with_name("gate")
        if "stuck" in left and gate.exists():
            gate.with_name("entered").write_text(str(os.getpid()))
            ctypes.PyDLL(None).read(os.open(gate, os.O_RDWR), ctypes.create_string_buffer(1), 1)
"""
BODY = {"model": "m", "temperature": 1, "messages": [{"role": "user", "content": "Hello"}]}


@pytest.fixture
def plugin(tmp_path):
    (metadata := tmp_path / "plugin" / "stuck-1.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: stuck\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[otel_consistency.comparators]\nstuck = stuck:Stuck\n")
    (metadata.parent / "stuck.py").write_text(PLUGIN)
    os.mkfifo(metadata.parent / "gate")
    return metadata.parent


def test_health_metrics_and_leases_go_on_and_each_step_is_paid_for_once(store_options, plugin):
    numbers = itertools.count()
    path = {"PYTHONPATH": os.pathsep.join(filter(None, [str(plugin), os.environ.get("PYTHONPATH")]))}
    with (
        simulated(lambda body: Decision(f"stuck {next(numbers)}")) as provider,
        serving(
            path, replay_url=provider.url, reply_comparator="stuck", judge=False, **store_options
        ) as served,
        closing(open_store(Settings(**store_options))) as store,
    ):
        served.send(*(spans.step(BODY, spans.reply("stuck"), run_id=str(run)) for run in range(18)))
        eventually((plugin / "entered").exists)
        eventually(lambda: len(provider.replays) == 18)

        def earliest_lapse():
            with store.read() as tx:
                return tx.value("SELECT min(due) FROM queue")

        first = earliest_lapse()
        eventually(lambda: earliest_lapse() > first + 5)
        assert served.ready() and served.metrics().sum("queue_depth") == 18
        with open(plugin / "gate", "w") as gate:
            (plugin / "gate").unlink()
            gate.write("x")
        assert served.finished(18).sum("steps_scored_total") == len(provider.replays) == 18


async def test_a_comparison_that_hangs_is_ended_and_the_next_goes_on(plugin, monkeypatch):
    monkeypatch.syspath_prepend(plugin)
    monkeypatch.setattr("anyio.to_process.WORKER_MAX_IDLE_TIME", 0)  # An earlier test's has another path.
    workers = ComparisonWorkers(Settings(reply_comparator="stuck"), processes=True)
    fine = ComparisonInput(candidates=(Decision("Yes."), Decision("No.")))
    with monkeypatch.context() as patch, pytest.raises(TimeoutError):
        patch.setattr(comparison_workers, "LONGEST_SECONDS", 3)
        await workers.by_rules(ComparisonInput(candidates=(Decision("stuck 1"), Decision("stuck 2"))))
    assert (await workers.by_rules(fine))[0].groups == (0, 1)
