import shutil
import sqlite3
from contextlib import closing

import pytest

from otel_consistency_collector.model import InputError
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.opening import FORMATS, migrate
from tests.support.pipeline import Pipeline, chat


def next_format(tmp_path, sql, **more_files):
    formats = shutil.copytree(FORMATS, tmp_path / "formats")
    folder = formats / str(len(list(formats.iterdir())) + 1)
    folder.mkdir()
    for name, text in {**more_files, "change": sql}.items():
        (folder / f"{name}.sql").write_text(text)
    return formats


def version(store):
    with store.read() as tx:
        return tx.value("SELECT version FROM store_format")


def test_a_migration_keeps_the_data(store, tmp_path):
    pipeline, before = Pipeline(store), version(store)
    pipeline.send(*chat("a", 3))
    migrate(store, next_format(tmp_path, "ALTER TABLE runs ADD COLUMN colour TEXT;\n"))
    assert version(store) == before + 1 and pipeline.runs()[0].steps == 3


def test_a_formats_files_are_applied_whole_in_name_order_and_logged(store, tmp_path, caplog):
    before = version(store)
    formats = next_format(
        tmp_path,
        "-- A comment; with a semicolon.\nCREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('a;');\n",
        later="UPDATE notes SET text = text || 'c';\n-- The end",
        core="UPDATE notes SET text = text || 'b'",
    )
    with caplog.at_level("INFO"):
        migrate(store, formats)
        migrate(store, formats)
    with store.read() as tx:
        assert tx.all("SELECT text FROM notes") == [("a;bc",)]
    assert caplog.messages == [
        f"Migrating the store from format {before} to format {before + 1}.",
        f"The store now has format {before + 1}.",
    ]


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


def test_an_sqlite_without_returning_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(InputError, match=r"needs SQLite 3\.35 or later, and this Python has 3\.34\.1"):
        open_store(Settings(data_dir=tmp_path))
    assert not list(tmp_path.iterdir())
