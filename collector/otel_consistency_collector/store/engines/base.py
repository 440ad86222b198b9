"""The interface that both engines implement."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from typing import Any, Concatenate, ParamSpec, TypeVar

Row = tuple[Any, ...]
P = ParamSpec("P")
T = TypeVar("T")

_VALUES_PER_QUERY = 500
_WRITER_THREADS = 6  # Fewer than PostgreSQL's connections, so that some are left for readers.

# Seconds. A stored time further ahead than this was written under a clock that has since been corrected.
CLOCK_SLACK = 3600


class Transaction(ABC):
    """One transaction. Its statements mark their parameters with `?`."""

    skip_locked = ""  # Ends a SELECT that claims rows.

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
    def all(self, sql: str, *parameters: object) -> list[Row]: ...

    @abstractmethod
    def lock(self, name: str) -> None:
        """Keep out other writers that take the same lock, until the transaction ends."""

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

    def one(self, sql: str, *parameters: object) -> Row | None:
        rows = self.all(sql, *parameters)
        return rows[0] if rows else None

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.one(sql, *parameters)
        return row[0] if row else None

    def among(self, sql: str, values: Collection[object], *parameters: object) -> list[Row]:
        """Run a statement that holds `IN ({})`, for any number of values. Its `?`s must come after that."""
        rows: list[Row] = []
        remaining = iter(values)
        while chunk := list(islice(remaining, _VALUES_PER_QUERY)):
            rows += self.all(sql.format(",".join("?" * len(chunk))), *chunk, *parameters)
        return rows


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
        """Run `work` in a write transaction, off the event loop."""
        return await self.in_writer_thread(lambda: _within(self.write, lambda tx: work(tx, *args, **kwargs)))

    async def reading(
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` in a read transaction, off the event loop."""
        return await asyncio.to_thread(_within, self.read, lambda tx: work(tx, *args, **kwargs))


def _within(begin: Callable[[], AbstractContextManager[Transaction]], work: Callable[[Transaction], T]) -> T:
    with begin() as tx:
        return work(tx)
