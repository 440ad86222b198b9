"""The default engine: one file, one writer at a time."""

import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...model import InputError, Unavailable
from .base import Row, Store, Transaction

FILE_NAME = "store.sqlite3"

_OLDEST_VERSION = (3, 35)  # For RETURNING.
_WAIT_SECONDS = 10
_PASSING_FAULTS = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


class _Transaction(Transaction):
    is_alone = True

    def __init__(self, connection: sqlite3.Connection, clock: Callable[[], float]) -> None:
        super().__init__()
        self._connection = connection
        self._now = clock()

    @property
    def now(self) -> float:
        return self._now

    def execute(self, sql: str, *parameters: object) -> int:
        return self._connection.execute(sql, parameters).rowcount

    def insert(self, sql: str, *parameters: object) -> int:
        return self._connection.execute(sql, parameters).lastrowid or 0

    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def send(self, sql: str, *parameters: object) -> list[Row]:
        return self._connection.execute(sql, parameters).fetchall()

    def send_each(self, query: str, rows: Collection[Sequence[object]]) -> list[Row]:
        run = self._connection.cursor().execute
        return [found for row in rows for found in run(query, row)]

    def send_rows(self, insert: str, rows: Collection[Sequence[object]]) -> None:
        if rows:
            self.many(insert.format(f"({','.join('?' * len(next(iter(rows))))})"), rows)

    def new_ids(self, table: str, count: int) -> range:
        last = count and (self.value("SELECT seq FROM sqlite_sequence WHERE name = ?", table) or 0)
        return range(last + 1, last + 1 + count)

    def lock(self, name: str) -> None:
        """A writer already has the whole file to itself."""

    def send_lock(self, name: str, *, shared: bool = False) -> None:
        """As with `lock`."""

    def send_key_locks(self, keys: Iterable[object]) -> None:
        """As with `lock`."""

    def keep_to_indexes(self) -> None:
        """It has no statistics."""

    def script(self, sql: str) -> None:
        # `executescript` would commit, and a migration must be all or nothing.
        statement = ""
        sql = sql.replace("BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
        for piece in sql.replace("UNLOGGED TABLE", "TABLE").split(";"):
            statement += piece + ";"
            if sqlite3.complete_statement(statement):
                self.execute(statement)
                statement = ""
        self.execute(statement)  # What is left is a comment or an unended statement, which must not be lost.

    def tables(self) -> set[str]:
        rows = self.all("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        return {name for (name,) in rows}

    def size(self) -> int:
        pages = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        return int(pages * self.value("PRAGMA page_size"))

    def dump(self, table: str) -> Iterator[Row]:
        return self._connection.execute(f"SELECT * FROM {table}")

    def load(self, table: str, rows: Iterator[Row]) -> None:
        columns = len(self.all(f"PRAGMA table_info({table})"))
        self.many(f"INSERT INTO {table} VALUES ({','.join('?' * columns)})", rows)


class SqliteStore(Store):
    def __init__(self, folder: Path, clock: Callable[[], float] = time.time) -> None:
        super().__init__()
        if sqlite3.sqlite_version_info < _OLDEST_VERSION:
            raise InputError(
                f"The store needs SQLite {'.'.join(map(str, _OLDEST_VERSION))} or later, and this Python has"
                f" {sqlite3.sqlite_version}. Use a Python with a newer one, or give --database-url."
            )
        self.path = folder / FILE_NAME
        if not self.path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)  # It will hold prompts.
        self._clock = clock
        self._writer = self._connect()
        self._writer.execute("PRAGMA cache_size = -8000")  # KiB. A batch writes all over the indexes.
        self._writer_lock = threading.Lock()
        self._idle_readers: list[sqlite3.Connection] = []
        if self.path.stat().st_size == 0:
            self._writer.execute("PRAGMA journal_mode = WAL")

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        # With the log, this survives the death of the process. Only a power cut can lose the last commits.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA journal_size_limit = 4194304")
        return connection

    @contextmanager
    def _write(self) -> Iterator[Transaction]:
        if not self._writer_lock.acquire(timeout=_WAIT_SECONDS):
            raise Unavailable("The store is busy.")
        try:
            with self._transaction(self._writer, "BEGIN IMMEDIATE") as tx:
                yield tx
        finally:
            self._writer_lock.release()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        try:
            reader = self._idle_readers.pop()
        except IndexError:
            reader = self._connect()
            reader.execute("PRAGMA cache_size = -256")  # KiB. Each has its own, and every write empties it.
        try:
            with self._transaction(reader, "BEGIN") as tx:
                yield tx
        finally:
            self._idle_readers.append(reader)

    @contextmanager
    def _transaction(self, connection: sqlite3.Connection, begin: str) -> Iterator[Transaction]:
        try:
            connection.execute(begin)
            yield _Transaction(connection, self._clock)
            connection.commit()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith(_PASSING_FAULTS):
                raise Unavailable(f"The store at {self.path} can't be used now: {error}.") from error
            raise
        finally:
            connection.rollback()

    def checkpoint(self, timeout: float = 10) -> None:
        # One that fails loses nothing: the log is read at the next start.
        with self._writer_lock, suppress(sqlite3.OperationalError):
            self._writer.execute(f"PRAGMA busy_timeout = {timeout * 1000:.0f}")
            try:
                self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self._writer.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    def close(self) -> None:
        super().close()
        with self._writer_lock:
            for connection in (*self._idle_readers, self._writer):
                connection.close()  # The last to close writes the log back and removes it.
