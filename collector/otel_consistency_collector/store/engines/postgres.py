"""The engine that replicas share."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

import psycopg
from psycopg.types.numeric import FloatLoader
from psycopg_pool import ConnectionPool

from ...model import InputError, Unavailable
from .base import Row, Store, Transaction

_WAIT_SECONDS = 5
_CONNECTIONS = 8
_INDEX_BYTES = 100  # For a row, roughly.
# A replica that freezes or vanishes inside a transaction must not hold its locks for long.
_SESSION = "SET idle_in_transaction_session_timeout = '15s'; SET lock_timeout = '20s'"


def _native(sql: str) -> str:
    return sql.replace("%", "%%").replace("?", "%s")


class _Transaction(Transaction):
    skip_locked = "FOR UPDATE SKIP LOCKED"

    def __init__(self, connection: psycopg.Connection[Row]) -> None:
        super().__init__()
        self._connection = connection

    @cached_property
    def now(self) -> float:
        return float(self.value("SELECT extract(epoch FROM clock_timestamp())"))

    def execute(self, sql: str, *parameters: object) -> int:
        return self._connection.execute(_native(sql), parameters).rowcount

    def insert(self, sql: str, *parameters: object) -> int:
        return int(self.value(sql + " RETURNING id", *parameters))

    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.cursor().executemany(_native(sql), rows)

    def all(self, sql: str, *parameters: object) -> list[Row]:
        cursor = self._connection.execute(_native(sql), parameters)
        return cursor.fetchall() if cursor.description else []

    def lock(self, name: str) -> None:
        self.execute("SELECT pg_advisory_xact_lock(?)", zlib.crc32(f"otel-consistency {name}".encode()))

    def script(self, sql: str) -> None:
        self._connection.execute(sql.replace(" WITHOUT ROWID", ""))

    def tables(self) -> set[str]:
        return {
            name
            for (name,) in self.all("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        }

    def size(self) -> int:
        return int(
            self.value(
                "SELECT coalesce(sum(pg_total_relation_size(relid)), 0) FROM pg_stat_user_tables "
                "WHERE schemaname = current_schema()"
            )
        )

    def live_size(self) -> int:
        """An estimate. The files don't shrink, and their room is used again after the server's vacuum."""
        # The server's own count of rows lags. A column's size is known without fetching a large value.
        tables = self.all(
            "SELECT relid::regclass::text, pg_relation_size(relid), pg_total_relation_size(relid), "
            "(SELECT string_agg('coalesce(pg_column_size(' || quote_ident(attname) || '), 0)', ' + ') "
            "FROM pg_attribute WHERE attrelid = relid AND attnum > 0 AND NOT attisdropped) "
            "FROM pg_stat_user_tables WHERE schemaname = current_schema() AND pg_relation_size(relid) > 0"
        )
        sums = []
        for table, heap, whole, width in tables:
            share = min(1, 2**25 / heap)
            sums.append(
                f"SELECT least({whole}, coalesce(sum({width} + {_INDEX_BYTES}), 0) / {share}) "
                f"FROM {table} TABLESAMPLE SYSTEM ({100 * share}) REPEATABLE (0)"
            )
        return int(sum(size for (size,) in self.all(" UNION ALL ".join(sums))))

    def dump(self, table: str) -> Iterator[Row]:
        with self._connection.cursor(name="dump") as cursor:
            yield from cursor.execute(f"SELECT * FROM {table}")

    def load(self, table: str, rows: Iterator[Row]) -> None:
        # COPY reads SQLite's 0 and 1 as booleans, which INSERT would refuse.
        with self._connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        serial = (
            "SELECT pg_get_serial_sequence(table_name, column_name) FROM information_schema.columns "
            "WHERE table_schema = current_schema() AND table_name = ? AND column_name = 'id'"
        )
        if sequence := self.value(serial, table):
            self.execute(f"SELECT setval(?, max(id)) FROM {table}", sequence)


def _configure(connection: psycopg.Connection[Row]) -> None:
    connection.execute(_SESSION)
    # SUM of whole numbers is `numeric`, which would arrive as Decimal here and as int from SQLite.
    connection.adapters.register_loader("numeric", FloatLoader)


class PostgresStore(Store):
    shared = True

    def __init__(self, url: str) -> None:
        super().__init__()
        options = {"autocommit": True, "connect_timeout": _WAIT_SECONDS, "tcp_user_timeout": 20_000}
        try:
            psycopg.connect(url, connect_timeout=_WAIT_SECONDS).close()  # The pool would hide the cause.
        except psycopg.ProgrammingError:
            raise InputError("database_url: write it as postgresql://USER:PASSWORD@HOST:PORT/NAME.") from None
        except psycopg.OperationalError as error:
            raise Unavailable(f"PostgreSQL can't be reached. Check database_url. {error}") from None
        self._pool: ConnectionPool[psycopg.Connection[Row]] = ConnectionPool(
            url,
            kwargs=options,
            min_size=1,
            max_size=_CONNECTIONS,
            configure=_configure,
            timeout=_WAIT_SECONDS,
            reconnect_timeout=_WAIT_SECONDS,  # Longer, and its back-off would outlast the outage.
            open=True,
        )

    def _write(self) -> AbstractContextManager[Transaction]:
        return self._transaction("BEGIN")

    def read(self) -> AbstractContextManager[Transaction]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        try:
            with self._pool.connection() as connection:  # Commits, or rolls back on an exception.
                connection.execute(begin)
                yield _Transaction(connection)
        except (
            psycopg.OperationalError,
            psycopg.errors.ReadOnlySqlTransaction,
            psycopg.errors.IdleInTransactionSessionTimeout,
        ) as error:
            raise Unavailable(f"PostgreSQL can't be used now: {str(error).splitlines()[0]}") from error

    def checkpoint(self, timeout: float = 10) -> None:
        """The server does that itself."""

    def close(self) -> None:
        super().close()
        self._pool.close()
