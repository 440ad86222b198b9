import shutil
from contextlib import closing

import pytest

from otel_consistency_collector.model import InputError
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.opening import FORMATS, migrate
from tests.support.pipeline import Pipeline, chat


def next_format(tmp_path, sql):
    formats = shutil.copytree(FORMATS, tmp_path / "formats")
    folder = formats / str(len(list(formats.iterdir())) + 1)
    folder.mkdir()
    (folder / "change.sql").write_text(sql)
    return formats


def version(store):
    with store.read() as tx:
        return tx.value("SELECT version FROM store_format")


def test_a_migration_keeps_the_data(store, tmp_path):
    pipeline, before = Pipeline(store), version(store)
    pipeline.send(*chat("a", 3))
    migrate(store, next_format(tmp_path, "ALTER TABLE runs ADD COLUMN colour TEXT;\n"))
    assert version(store) == before + 1 and pipeline.runs()[0].steps == 3


def test_a_migration_that_fails_changes_nothing(store, tmp_path):
    before = version(store)
    with pytest.raises(Exception, match="nowhere"):
        migrate(store, next_format(tmp_path, "DROP TABLE runs;\nDROP TABLE nowhere;\n"))
    assert version(store) == before and Pipeline(store).runs() == []


def test_a_store_from_a_newer_release_is_refused_untouched(store_options, tmp_path):
    settings = Settings(**store_options)
    with closing(open_store(settings)) as store, store.write() as tx:
        tx.execute("UPDATE store_format SET version = 99")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    for _ in range(2):
        with pytest.raises(InputError, match="format 99, from a newer release"):
            open_store(settings)
    assert files() == before


def test_a_file_that_is_no_store_is_named(tmp_path):
    (tmp_path / "store.sqlite3").write_text("These are not the rows you are looking for. " * 100)
    with pytest.raises(InputError, match=r"store\.sqlite3: file is not a database"):
        open_store(Settings(data_dir=tmp_path))


def test_only_its_owner_can_read_a_new_store(tmp_path):
    open_store(Settings(data_dir=tmp_path / "new")).close()
    assert (tmp_path / "new/store.sqlite3").stat().st_mode & 0o077 == 0
