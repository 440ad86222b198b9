"""From spans to patterns, gauges and corrected counters, through real `serve` processes."""

import json
import urllib.request

import pytest

from tests.patterns.release import NAMES, NEW, OLD, SITE, refund, replacement, request
from tests.released import shop, stores
from tests.support import spans
from tests.support.processes import eventually
from tests.support.provider import cycle, simulated
from tests.support.service import get, serving

pytestmark = pytest.mark.slow


def send(served, version, policy, count):
    made = [
        spans.step(request(policy, name), agent="support", run_id=f"{served.url}{version}{name}")
        for name in NAMES[:count]
    ]
    served.send(*made, service="shop", version=version)


def test_a_rule_made_on_one_replica_corrects_what_another_scores(postgres):
    torn = cycle(*[refund("W-1")] * 3, *[replacement("W-1")] * 2)
    with simulated(
        lambda asked: torn(asked) if NEW in asked["messages"][0]["content"] else refund("W-1")
    ) as provider:
        options = {"database_url": postgres.new_url(), "sample_rate": 1, "replay_concurrency": 1}
        with serving(replica_name="scoring", replay_url=provider.url, **options) as scoring:
            send(scoring, "1.4", OLD, 12)
            send(scoring, "1.5", NEW, 12)
            seen = scoring.until(lambda now: now.sum("release_scored_steps", part="version") == 24, 200)
            rates = {
                each.labels["release"]: each.value
                for each in seen.series("release_flip_ratio", part="version", site=SITE)
            }
            assert rates == {"1.4": 0, "1.5": pytest.approx(0.6)}
            assert len(seen.series("release_flip_interval_ratio", part="prompt")) == 4

            with serving(replica_name="reviewing", **options) as reviewing:
                [row] = json.loads(get(f"{reviewing.url}/api/patterns"))["patterns"]
                urllib.request.urlopen(
                    f"{reviewing.url}/api/patterns/{row['pattern']['id']}/same", b"{}"
                ).close()
            send(scoring, "1.6", NEW, 5)
            after = scoring.finished(29, 200)
            assert (after.sum("steps_flagged_total"), after.sum("sure_flips_total")) == (
                12,
                pytest.approx(7.2),
            )
            [dismissed] = json.loads(get(f"{scoring.url}/api/patterns"))["dismissed"]
            assert dismissed["dismissed"] == 17


def test_the_flagged_steps_of_a_released_store_get_patterns_and_versions(store_options):
    released = json.loads(stores.read(f"{stores.engine_of(store_options)}.json"))
    stores.restore(store_options, released["written"])
    with shop.listening(shop.Provider) as provider:
        provider.answering.clear()
        with stores.serving_shop(store_options, provider) as served:

            def api(path):
                return json.loads(get(f"{served.url}/api{path}"))

            found = eventually(lambda: not (now := api("/patterns"))["unfiled"] and now)
            details = [api(f"/patterns/{row['pattern']['id']}") for row in found["patterns"]]
            flagged = api("/overview")["totals"]["flagged"]
    assert flagged and max(each["pattern"]["steps"] for each in details) <= flagged
    assert sum(each["pattern"]["steps"] for each in details) >= flagged
    for breakdown in details[0]["cause"]["breakdowns"][:3]:
        assert "unknown" not in {row["value"] for row in breakdown["rows"]}, breakdown["by"]
