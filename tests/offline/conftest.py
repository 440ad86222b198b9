import pytest

from otel_consistency_collector.offline.journal import journal_folder


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return journal_folder()
