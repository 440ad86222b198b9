"""The engine that replicas share.

It keeps nothing in a session, neither settings nor locks nor prepared statements, so a pooler may give each
transaction another connection.
"""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import chain

import psycopg
from psycopg.pq.abc import PGresult
from psycopg.types.numeric import FloatLoader
from psycopg_pool import ConnectionPool

from ...model import InputError, Unavailable
from . import round_trip
from .base import Conflict, Row, Store, Transaction, chunks

_WAIT_SECONDS = 5
_CONNECTIONS = 12
_INDEX_BYTES = 100  # For a row, roughly.
_MOST_PARAMETERS = 30_000  # In one statement. The protocol allows about twice that.
# A replica that freezes or vanishes inside a transaction must not hold its locks for long.
_TIMEOUTS = (
    "SELECT set_config('idle_in_transaction_session_timeout', '15s', TRUE), "
    "set_config('lock_timeout', '20s', TRUE)"
)
_CLOCK = "SELECT extract(epoch FROM clock_timestamp())"


def _numbered(sql: str, mark: str = "$") -> str:
    first, *rest = sql.split("?")
    return first + "".join([f"{mark}{number}{text}" for number, text in enumerate(rest, 1)])


@lru_cache(32)
def _values(width: int, count: int) -> str:
    return _numbered(",".join([f"({','.join('?' * width)})"] * count))


@dataclass(slots=True)
class _Statement:
    sql: str
    parameters: Sequence[object]
    tx: "_Transaction"
    answer: PGresult | None = None

    def result(self) -> PGresult:
        if self.answer is None:
            self.tx.flush()
        assert self.answer is not None
        return self.answer

    def __iter__(self) -> Iterator[Row]:
        yield from round_trip.rows(self.tx.connection, self.result())


class _Transaction(Transaction):
    """Holds statements back until a result is wanted, and then runs them all in one round trip."""

    for_update = "FOR UPDATE"
    skip_locked = "FOR UPDATE SKIP LOCKED"
    for_key_share = "FOR KEY SHARE"
    _values_per_query = _MOST_PARAMETERS

    def __init__(self, connection: psycopg.Connection[Row], begin: str) -> None:
        super().__init__()
        self.connection = connection
        self._unsent: list[_Statement] = []
        self._keys: set[int] = set()  # Those that it has locked.
        self._clock: _Statement | None = None
        self._now: float | None = None
        self._queue(begin)
        self._queue(_TIMEOUTS)

    def _queue(self, sql: str, parameters: Sequence[object] = ()) -> _Statement:
        self._unsent.append(statement := _Statement(sql, parameters, self))
        return statement

    def flush(self) -> None:
        # `now` is read after any wait for a lock that came before it, and takes no round trip of its own.
        if self._unsent:
            if self._now is None:
                self._clock = self._queue(_CLOCK)
            self._run_unsent()

    def _run_unsent(self) -> None:
        statements, self._unsent = self._unsent, []
        results = round_trip.run(self.connection, [(each.sql, each.parameters) for each in statements])
        for statement, result in zip(statements, results, strict=True):
            statement.answer = result

    def commit(self) -> None:
        if self._keys:
            self._queue("DELETE FROM key_locks WHERE key = ANY($1::bigint[])", [_array(self._keys)])
        self._queue("COMMIT")
        self._run_unsent()

    @property  # Python 3.11's `cached_property` would hold one lock for all threads while this waits.
    def now(self) -> float:
        if self._now is None:
            self.flush()
            assert self._clock is not None
            [(self._now,)] = self._clock
        return self._now

    def execute(self, sql: str, *parameters: object) -> int:
        return self.send(sql, *parameters).result().command_tuples or 0

    def insert(self, sql: str, *parameters: object) -> int:
        return int(self.value(sql + " RETURNING id", *parameters))

    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        sql = _numbered(sql)
        for row in rows:
            self._queue(sql, row)

    def send(self, sql: str, *parameters: object) -> _Statement:
        return self._queue(_numbered(sql), parameters)

    def send_each(self, query: str, rows: Collection[Sequence[object]]) -> Iterable[Row]:
        # OFFSET 0 keeps the planner from making one join of it, which might scan a whole table.
        each = f"SELECT * FROM ({_numbered(query, 'given.column')}) AS one_query OFFSET 0"
        return self._with_values(
            f"SELECT found.* FROM (VALUES {{}}) AS given, LATERAL ({each}) AS found", rows
        )

    def send_rows(self, insert: str, rows: Collection[Sequence[object]]) -> None:
        self._with_values(insert, rows)

    def _with_values(self, sql: str, rows: Collection[Sequence[object]]) -> Iterable[Row]:
        width = len(next(iter(rows), (None,)))
        sent = [
            self._queue(sql.format(_values(width, len(chunk))), list(chain.from_iterable(chunk)))
            for chunk in chunks(rows, _MOST_PARAMETERS // width)
        ]
        return chain.from_iterable(sent)

    def new_ids(self, table: str, count: int) -> Iterable[int]:
        query = f"SELECT nextval('{table}_id_seq') FROM generate_series(1, $1::integer)"
        return (id for rows in ([self._queue(query, [count])] if count else []) for (id,) in rows)

    def lock(self, name: str) -> None:
        self.send_lock(name)
        self.flush()

    def send_lock(self, name: str, *, shared: bool = False) -> None:
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        self.send(f"SELECT {function}(?::bigint)", zlib.crc32(f"otel-consistency {name}".encode()))

    def send_key_locks(self, keys: Iterable[object]) -> None:
        # Advisory locks would run out at some thousands. Whoever inserts the same row waits for the commit.
        digests = {int.from_bytes(blake2b(ascii(key).encode(), digest_size=7).digest()) for key in keys}
        if new := digests - self._keys:
            self._keys |= new
            insert = "INSERT INTO key_locks SELECT unnest($1::bigint[]) ON CONFLICT DO NOTHING"
            self._queue(insert, [_array(new)])

    def keep_to_indexes(self) -> None:
        switches = ("enable_seqscan", "enable_bitmapscan", "jit")  # A plan that must scan would be compiled.
        self._queue("SELECT " + ", ".join(f"set_config('{name}', 'off', TRUE)" for name in switches))

    def script(self, sql: str) -> None:
        self.flush()
        self.connection.execute(sql.replace(" WITHOUT ROWID", ""))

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
        self.flush()
        with self.connection.cursor(name="dump") as cursor:
            yield from cursor.execute(f"SELECT * FROM {table}")

    def load(self, table: str, rows: Iterator[Row]) -> None:
        self.flush()
        # COPY reads SQLite's 0 and 1 as booleans, which INSERT would refuse.
        with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        serial = (
            "SELECT pg_get_serial_sequence(table_name, column_name) FROM information_schema.columns "
            "WHERE table_schema = current_schema() AND table_name = ? AND column_name = 'id'"
        )
        if sequence := self.value(serial, table):
            self.execute(f"SELECT setval(?, max(id)) FROM {table}", sequence)


def _array(numbers: Iterable[int]) -> str:
    """Write an array, in rising order: locks that all take in one order can't deadlock."""
    return f"{{{','.join(map(str, sorted(numbers)))}}}"


def _configure(connection: psycopg.Connection[Row]) -> None:
    connection.prepare_threshold = None
    # SUM of whole numbers is `numeric`, which would arrive as Decimal here and as int from SQLite.
    connection.adapters.register_loader("numeric", FloatLoader)


class PostgresStore(Store):
    shared = True

    def __init__(self, url: str) -> None:
        super().__init__()
        options = {
            "autocommit": True,
            "connect_timeout": _WAIT_SECONDS,
            "tcp_user_timeout": 20_000,
            "client_encoding": "UTF8",
        }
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
        return self._transaction("BEGIN ISOLATION LEVEL READ COMMITTED")

    def read(self) -> AbstractContextManager[Transaction]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        try:
            with self._pool.connection() as connection:  # Rolls back on an exception.
                yield (tx := _Transaction(connection, begin))
                tx.commit()
        except psycopg.errors.DeadlockDetected as error:
            raise Conflict("PostgreSQL rolled a transaction back, to end a deadlock.") from error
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
