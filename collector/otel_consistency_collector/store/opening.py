"""Choose the engine, and bring the store to this release's format."""

import logging
import sqlite3
from pathlib import Path

from ..model import InputError
from ..settings import StoreSettings
from .engines.base import Store, Transaction
from .engines.sqlite import FILE_NAME, SqliteStore
from .queries.status import format_version

_log = logging.getLogger(__name__)

# The .sql files in folder N turn format N - 1 into format N. A released folder never changes.
FORMATS = Path(__file__).with_name("formats")


def open_store(settings: StoreSettings, *, create: bool = True) -> Store:
    """Open and migrate the store. With `create` off, a missing one is an error."""
    try:
        store = _connect(settings, create)
        try:
            migrate(store)
        except BaseException:
            store.close()
            raise
    except OSError as error:
        raise InputError(f"data_dir: {error}. Give a folder that this user can write to.") from None
    except sqlite3.DatabaseError as error:
        path = settings.data_dir / FILE_NAME
        raise InputError(f"{path}: {error}. Restore a back-up, or give another data_dir.") from None
    return store


def _connect(settings: StoreSettings, create: bool) -> Store:
    if settings.database_url:
        from .engines.postgres import PostgresStore

        return PostgresStore(settings.database_url.get_secret_value())
    if not create and not (settings.data_dir / FILE_NAME).exists():
        raise InputError(f"There is no store in {settings.data_dir}. Give the --data-dir that `serve` uses.")
    return SqliteStore(settings.data_dir)


def migrate(store: Store, formats: Path = FORMATS) -> None:
    """Bring the store to the latest format, in one transaction."""
    latest = max(int(folder.name) for folder in formats.iterdir() if folder.name.isdecimal())
    with store.read() as tx:
        if _format_of(tx, latest) == latest:
            return
    with store.write() as tx:
        tx.lock("format")  # Replicas start together.
        found = _format_of(tx, latest)
        if 0 < found < latest:
            _log.info("Migrating the store from format %d to format %d.", found, latest)
            tx.after_commit.append(lambda: _log.info("The store now has format %d.", latest))
        for version in range(found + 1, latest + 1):
            for file in _scripts(formats / str(version)):
                tx.script(file.read_text(encoding="utf-8"))
        tx.execute("UPDATE store_format SET version = ?", latest)


def _scripts(folder: Path) -> list[Path]:
    """List a format's files in name order, except that format 1 begins with its core.sql."""
    return sorted(folder.glob("*.sql"), key=lambda file: (not file.match("1/core.sql"), file.name))


def _format_of(tx: Transaction, latest: int) -> int:
    tables = tx.tables()
    if "store_format" not in tables:
        if tables:
            raise InputError("The database holds another program's tables. Give an empty database or schema.")
        return 0
    version = format_version(tx)
    if version > latest:
        raise InputError(
            f"The store has format {version}, from a newer release; this one reads up to format {latest}. "
            "It was left untouched. Upgrade otel-consistency, or use another store."
        )
    return version
