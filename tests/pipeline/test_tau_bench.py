import random
from collections import defaultdict
from contextlib import closing
from itertools import zip_longest

import pytest

from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from tests.support import needs, spans, tau_bench
from tests.support.pipeline import Pipeline
from tests.support.service import serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def runs():
    return tau_bench.load(needs.shared(tau_bench.FILE))


@pytest.mark.parametrize("order", ["run by run", "all at once", "shuffled"])
def test_steps_with_no_ids_and_no_shared_trace_are_grouped_into_whole_runs(runs, order, tmp_path):
    by_run = [[spans.openinference_step(*step, flattened=False) for step in run["steps"]] for run in runs]
    turns = zip_longest(*by_run) if order == "all at once" else by_run
    made = [span for group in turns for span in group if span]
    if order == "shuffled":
        random.Random(0).shuffle(made)
    with closing(open_store(Settings(data_dir=tmp_path))) as store:
        pipeline = Pipeline(store)
        for start in range(0, len(made), 100):
            pipeline.send(*made[start : start + 100])
        steps = pipeline.steps()
    tip = {step.span: step.conversation_hash for step in steps}
    found = defaultdict(list)
    for step in steps:
        found[step.run].append(step.span)
    assert len(steps) == 2454

    def contents(groups):
        """Two trials' equal steps can't be told apart, and which goes where changes nothing."""
        return sorted(sorted(tip[span] for span in group) for group in groups)

    truth = [[span.span_id for span in run] for run in by_run]
    assert contents(found.values()) == contents(truth)
    by_span_id = len({frozenset(run) for run in truth} & {frozenset(run) for run in found.values()})
    print(f"{order}: {len(found)} runs, all whole; {by_span_id} hold the very spans of their trial")


def test_metrics_give_the_published_pass_hat_k(runs, tmp_path):
    with serving(data_dir=tmp_path, sample_rate=0.1) as served:
        for run in runs:
            tags = {
                "run_id": f"{run['task_id']}/{run['trial']}",
                "task_id": run["task_id"],
                "agent": "airline",
            }
            served.send(spans.step(*run["steps"][0], **tags), spans.span(outcome=run["reward"] == 1, **tags))
        metrics = served.until(lambda now: now.sum("window_runs") == 200)
    found = [metrics.sum("pass_hat_k_ratio", k=str(k), method="measured") for k in (1, 2, 3, 4)]
    assert found == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=0.0005)
