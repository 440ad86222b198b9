"""An agent on the released package works with today's `serve`. Its requests are sent again, byte for byte."""

import json

import pytest

from tests.released import agent, shop, stores

pytestmark = pytest.mark.slow

RECORDED = json.loads(stores.read("agent.json"))


def test_its_spans_are_scored_as_they_were(tmp_path):
    store = {"data_dir": tmp_path}
    with shop.listening(shop.Provider) as provider, stores.serving_shop(store, provider) as served:
        for request in RECORDED["sent"]:
            assert agent.send(served.otlp, request)[0] == 200
        now = served.finished(63)
    assert now.sum("steps_seen_total", service_name="shop") == 63
    assert now.sum("steps_scored_total", fidelity="exact") == 61
    assert {sample.labels["site"] for sample in now.series("steps_flagged_total") if sample.value} == {
        "choose-remedy"
    }


def test_it_gets_its_guidelines(tmp_path):
    store = {"data_dir": tmp_path / "store"}
    stores.restore(store, json.loads(stores.read("sqlite.json"))["written"])
    with shop.listening(shop.Provider) as provider, stores.serving_shop(store, provider) as served:
        status, _, answer = agent.send(served.otlp, RECORDED["look_up"])
    assert status == 200
    assert RECORDED["answer"].items() <= json.loads(answer).items()
