"""A store that the released commit wrote opens whole, on both engines, and its waiting work is done."""

import json

import pytest

from tests.released import shop, stores

pytestmark = pytest.mark.slow

# Figures that are worked out afresh from what is stored, by methods that a release may correct.
_ESTIMATES = ("/api/reliability",)
_ESTIMATED_PARTS = {"mean_at_k", "by_k", "site_costs", "compounding"}
_OF_THIS_MOMENT = {"as_of", "trend", "events", "coverage", "passes_to_learn", "advice", "status_text"}
_EARLIEST_TIME = 1e9


def lost(released, today, path=""):
    """The paths at which today's view lacks or changes what the released one held. Times were shifted."""
    if isinstance(released, dict) and isinstance(today, dict):
        for key in released.keys() - _OF_THIS_MOMENT - _ESTIMATED_PARTS:
            yield from lost(released[key], today[key], f"{path}.{key}") if key in today else [f"{path}.{key}"]
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for at, pair in enumerate(zip(released, today, strict=True)):
            yield from lost(*pair, f"{path}[{at}]")
    elif isinstance(released, float) and isinstance(today, int | float):
        if not (min(released, today) > _EARLIEST_TIME or today == pytest.approx(released)):
            yield f"{path}: {released} became {today}"
    elif released != today:
        yield f"{path}: {released!r:.80} became {today!r:.80}"


def test_a_loss_is_noticed():
    assert list(lost({"a": [1, 0.5], "b": "x"}, {"a": [1, 0.5], "b": "x", "new": 1})) == []
    assert len(list(lost({"a": [1, 0.5], "b": "x", "c": [1]}, {"a": [1, 0.6], "c": []}))) == 3


def test_a_released_store_opens_whole_and_its_queue_is_finished(store_options):
    released = json.loads(stores.read(f"{stores.engine_of(store_options)}.json"))
    stores.restore(store_options, released["written"])
    with shop.listening(shop.Provider) as provider:
        provider.answering.clear()
        with stores.serving_shop(store_options, provider) as served:
            before = served.until(lambda now: not now.sum("open_runs") and now.series("window_runs"))
            views = {view: stores.look(served, store_options, view) for view in released["views"]}
            provider.answering.set()
            after = served.until(lambda now: not now.sum("queue_depth"))

    kept = {view: shown for view, shown in released["views"].items() if view not in _ESTIMATES}
    assert list(lost(kept, views)) == []
    today = {
        (sample.name, json.dumps(sample.labels, sort_keys=True)): sample.value for sample in before.samples
    }
    stored = ("_total", "_count", "_sum", "_bucket", "_runs", "_guidelines", "_changed", "_probes", "_depth")
    for name, labels, value in released["metrics"]:
        if name.endswith(stored):
            series = name, json.dumps(labels, sort_keys=True)
            assert today.get(series, 0) == pytest.approx(value), series
    assert before.sum("queue_depth") == 12
    assert after.sum("steps_scored_total") == before.sum("steps_scored_total") + 12
    assert after.finished == after.sum("steps_seen_total")
