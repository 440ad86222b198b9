import json
from contextlib import closing

import pytest

from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from tests.support.pipeline import chat
from tests.support.provider import coin, simulated
from tests.support.service import cli, serving

pytestmark = pytest.mark.slow


def contents(options):
    with closing(open_store(Settings(**options))) as store, store.read() as tx:
        return {
            table: sorted(tx.dump(table), key=lambda row: repr(row[:3])) for table in tx.tables() - {"duties"}
        }


def test_a_backup_of_a_running_server_moves_to_postgres_whole_and_work_goes_on(tmp_path, postgres):
    live, backup, again = ({"data_dir": tmp_path / name} for name in ("live", "backup", "again"))
    shared = {"database_url": postgres.new_url()}
    with simulated(coin("yes", "no")) as provider:
        with serving(replay_url=provider.url, **live) as served:
            served.send(*chat("a\x00\ud83e", 3, run_id="a", outcome=True), *chat("b", 2))
            served.finished(5)
        with serving(run_idle=3600, replay_url=provider.url, **live) as served:
            served.send(*chat("waiting", 4))
            assert cli("store", "backup", backup["data_dir"], **live).stdout == "Copied 3 runs.\n"
        assert cli("store", "move", **backup, **shared).returncode == 0
        assert cli("store", "backup", again["data_dir"], **shared).returncode == 0
        assert contents(again) == contents(backup)
        with serving(replay_url=provider.url, **shared) as served:
            served.send(*chat("new", 1))
            served.finished(10)  # It also reports the five that were counted before the move.
    books = json.loads(cli("store", "status", "--json", **shared).stdout)
    assert (books["steps_seen"], books["steps_scored"], books["steps_waiting"]) == (10, 10, 0)


def test_a_restore_never_overwrites(tmp_path):
    with serving(data_dir=tmp_path / "live") as served:
        served.send(*chat("a", 2))
    assert cli("store", "restore", tmp_path / "live", data_dir=tmp_path / "new").returncode == 0
    refused = cli("store", "restore", tmp_path / "live", data_dir=tmp_path / "new")
    assert refused.returncode == 2 and "already holds data" in refused.stderr
    assert "no store" in cli("store", "restore", tmp_path / "typo", data_dir=tmp_path / "other").stderr
