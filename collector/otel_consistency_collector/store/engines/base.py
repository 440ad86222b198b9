"""The interface that both engines implement."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain, islice
from typing import Any, Concatenate, ParamSpec, TypeVar

from ...model import Unavailable

Row = tuple[Any, ...]
P = ParamSpec("P")
T = TypeVar("T")

_TRIES = 3  # For a transaction that meets a deadlock.
_WRITER_THREADS = 6  # Fewer than PostgreSQL's connections, so that some are left for readers.

# Seconds. A stored time further ahead than this was written under a clock that has since been corrected.
CLOCK_SLACK = 3600


class Conflict(Unavailable):
    """A transaction was rolled back to let another finish, as in a deadlock. It can be run again at once."""


class Transaction(ABC):
    """One transaction. Its statements mark their parameters with `?`, and run in the order given.

    `many` and the methods named `send…` don't wait for the database. Their statements travel with the next
    one that does, or when their rows are first iterated over, or with the commit.
    """

    is_alone = False  # Whether a writer has the whole store to itself, so that nothing changes under it.

    # Each ends a SELECT.
    for_update = ""  # Locks its rows.
    skip_locked = ""  # Claims those that are not locked.
    for_key_share = ""  # Keeps them from being deleted.

    _values_per_query = 500

    def __init__(self) -> None:
        self.after_commit: list[Callable[[], None]] = []  # Called once a write has been committed.

    @property
    @abstractmethod
    def now(self) -> float:
        """Unix seconds by the database's clock, on which all replicas agree."""

    @abstractmethod
    def execute(self, sql: str, *parameters: object) -> int:
        """Run a statement, and return the number of rows changed."""

    @abstractmethod
    def insert(self, sql: str, *parameters: object) -> int:
        """Run an INSERT, and return the new row's `id`."""

    @abstractmethod
    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def send(self, sql: str, *parameters: object) -> Iterable[Row]: ...

    @abstractmethod
    def send_each(self, query: str, rows: Collection[Sequence[object]]) -> Iterable[Row]:
        """Run a SELECT for each row of parameters, none of which may be None."""

    @abstractmethod
    def send_rows(self, insert: str, rows: Collection[Sequence[object]]) -> None:
        """Run an INSERT that holds `VALUES {}`. It is quicker than `many`. It may update no row twice."""

    @abstractmethod
    def new_ids(self, table: str, count: int) -> Iterable[int]:
        """Return rising ids for rows that are about to be inserted. Like `send`, it does not wait."""

    @abstractmethod
    def lock(self, name: str) -> None:
        """Keep out other writers that take or share the same lock, until the transaction ends."""

    @abstractmethod
    def send_lock(self, name: str, *, shared: bool = False) -> None:
        """Take that lock before the next statement. Those who share it keep out only those who don't."""

    @abstractmethod
    def send_key_locks(self, keys: Iterable[object]) -> None:
        """Lock any number of values, such as ids that have no row yet, before the next statement."""

    @abstractmethod
    def keep_to_indexes(self) -> None:
        """Have every query from here on walk an index and stop at its limit, whatever the statistics say."""

    @abstractmethod
    def script(self, sql: str) -> None:
        """Run the statements of a schema file."""

    @abstractmethod
    def tables(self) -> set[str]: ...

    @abstractmethod
    def size(self) -> int:
        """Bytes that the tables take, with any room that the engine keeps in them."""

    def live_size(self) -> int:
        """Bytes that the present rows take. Unlike `size`, it falls when rows are deleted."""
        return self.size()

    @abstractmethod
    def dump(self, table: str) -> Iterator[Row]:
        """Every row, without holding them all."""

    @abstractmethod
    def load(self, table: str, rows: Iterator[Row]) -> None:
        """Fill an empty table from the `dump` of either engine."""

    def all(self, sql: str, *parameters: object) -> list[Row]:
        return list(self.send(sql, *parameters))

    def one(self, sql: str, *parameters: object) -> Row | None:
        rows = self.all(sql, *parameters)
        return rows[0] if rows else None

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.one(sql, *parameters)
        return row[0] if row else None

    def among(self, sql: str, values: Collection[object], *parameters: object) -> list[Row]:
        """Run a statement that holds `IN ({})`, for any number of values. Its `?`s must come after that."""
        return list(self.send_among(sql, values, *parameters))

    def send_among(self, sql: str, values: Collection[object], *parameters: object) -> Iterable[Row]:
        sent = [
            self.send(sql.format(",".join("?" * len(chunk))), *chunk, *parameters)
            for chunk in chunks(values, self._values_per_query)
        ]
        return chain.from_iterable(sent)


def chunks(values: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


class Store(ABC):
    """A database that any thread may use. A passing fault, such as a full disk, raises `Unavailable`."""

    shared = False  # Whether several replicas may use it.

    def __init__(self) -> None:
        # Writers that wait for a lock would fill asyncio's default pool, and stall every read.
        self._writers = ThreadPoolExecutor(_WRITER_THREADS, "store-writer")

    @abstractmethod
    def _write(self) -> AbstractContextManager[Transaction]: ...

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Begin a transaction that commits at the end of the block, or rolls back if that raises."""
        with self._write() as tx:
            yield tx
        for callback in tx.after_commit:
            callback()

    def transact(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in a write transaction, and again if that was rolled back by a deadlock."""
        for _ in range(_TRIES - 1):
            with suppress(Conflict):
                return _within(self.write, work)
        return _within(self.write, work)

    @abstractmethod
    def read(self) -> AbstractContextManager[Transaction]:
        """Begin a transaction that reads one consistent snapshot."""

    @abstractmethod
    def checkpoint(self, timeout: float = 10) -> None:
        """Empty the write-ahead log into the store, where the engine leaves that to us.

        It waits `timeout` seconds for readers, and writers wait for it.
        """

    def replica_label(self, replica: str) -> str:
        """Return the name that a replica's counters are stored under. An unshared store has only one set."""
        return replica if self.shared else ""

    def close(self) -> None:
        self._writers.shutdown(wait=False)

    async def in_writer_thread(self, work: Callable[[], T]) -> T:
        """Run `work`, which may wait for the write lock, off the event loop."""
        return await asyncio.get_running_loop().run_in_executor(self._writers, work)

    async def writing(
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`transact`, off the event loop."""
        return await self.in_writer_thread(lambda: self.transact(lambda tx: work(tx, *args, **kwargs)))

    async def reading(
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` in a read transaction, off the event loop."""
        return await asyncio.to_thread(_within, self.read, lambda tx: work(tx, *args, **kwargs))


def _within(begin: Callable[[], AbstractContextManager[Transaction]], work: Callable[[Transaction], T]) -> T:
    with begin() as tx:
        return work(tx)
