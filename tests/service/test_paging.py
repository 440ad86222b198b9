import pytest

from tests.support.paging import PROVIDER_CHANGED, paging
from tests.support.pipeline import chat
from tests.support.processes import eventually
from tests.support.provider import always, call, simulated
from tests.support.service import cli, serving

pytestmark = pytest.mark.slow


def test_a_provider_change_reaches_the_webhook_and_accepting_it_clears_the_gauge(tmp_path):
    store = {"data_dir": tmp_path / "store"}
    with (
        simulated(always(call("refund"))) as provider,
        serving(replay_url=provider.url, probe_interval=0.2, **store) as served,
        paging(tmp_path, served.url) as (monitor, pages),
    ):
        served.send(*chat("a", 8))
        eventually(lambda: monitor.query("agent_consistency_probes") == {None: 8}, seconds=120)
        assert monitor.query("agent_consistency_provider_changed") == {None: 0} and not pages
        provider.decide = always(call("escalate"))
        eventually(lambda: PROVIDER_CHANGED in pages, seconds=120)
        assert cli("changes", "accept", 1, **store).returncode == 0
        assert served.metrics().sum("provider_changed") == 0
