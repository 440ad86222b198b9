"""The short form of `benchmarks/soak.py`."""

import sys

import pytest

from tests.support.soak import Soak
from tests.support.soak_traffic import Mix
from tests.support.stores import postgres_server

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.skipif(sys.platform != "linux", reason="reads the processes' memory from /proc"),
]

MIX = Mix(
    shop_runs=400,
    agents=100,
    pods=60,
    endless_steps=300,
    slow_steps=3,
    costly_steps=100,
    huge_bytes=30_000_000,
)
SETTINGS = {
    "tokens_per_hour": 1_000_000,
    "max_store_bytes": 24 * 2**20,
    "max_label_values": 20,
    "label_idle_hours": 10 / 3600,
}
FAULTS = {"kills": 2, "store_outages": 1, "provider_outages": 1}


def test_every_promise_holds_on_sqlite(tmp_path):
    findings = Soak(MIX, data_dir=tmp_path, **SETTINGS).run(**FAULTS)
    assert not findings.broken_promises, findings


def test_every_promise_holds_on_three_replicas_with_postgres():
    with postgres_server() as postgres:
        soak = Soak(MIX, replicas=3, postgres=postgres, database_url=postgres.new_url(), **SETTINGS)
        findings = soak.run(**FAULTS)
    assert not findings.broken_promises, findings
