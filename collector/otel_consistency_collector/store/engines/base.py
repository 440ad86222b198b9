"""What the rest of the code may ask of a database."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any, Concatenate, ParamSpec, TypeVar

Row = tuple[Any, ...]
P = ParamSpec("P")
T = TypeVar("T")

_VALUES_PER_QUERY = 500


class Transaction(ABC):
    """Statements mark their parameters with `?`."""

    skip_locked = ""  # Ends a SELECT that claims rows.

    @property
    @abstractmethod
    def now(self) -> float:
        """Unix seconds by the database's clock, on which all replicas agree."""

    @abstractmethod
    def execute(self, sql: str, *parameters: object) -> int:
        """Returns the number of rows changed."""

    @abstractmethod
    def insert(self, sql: str, *parameters: object) -> int:
        """Returns the new row's `id`."""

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
    """Safe to use from any thread. A fault that may pass, such as a full disk, raises `Unavailable`."""

    shared = False  # Whether several replicas may use it.

    @abstractmethod
    def write(self) -> AbstractContextManager[Transaction]: ...

    @abstractmethod
    def read(self) -> AbstractContextManager[Transaction]:
        """One consistent snapshot."""

    @abstractmethod
    def checkpoint(self, patience: float = 10) -> None:
        """Empty the write-ahead log into the store, where the engine leaves that to us.

        It waits `patience` seconds for readers, and writers wait for it.
        """

    @abstractmethod
    def close(self) -> None: ...

    async def writing(
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` in a write transaction, off the event loop."""
        return await asyncio.to_thread(_within, self.write, lambda tx: work(tx, *args, **kwargs))

    async def reading(
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await asyncio.to_thread(_within, self.read, lambda tx: work(tx, *args, **kwargs))


def _within(begin: Callable[[], AbstractContextManager[Transaction]], work: Callable[[Transaction], T]) -> T:
    with begin() as tx:
        return work(tx)
