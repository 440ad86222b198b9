"""A table whose rows are instances of a dataclass with an `id`."""

from collections.abc import Collection, Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from ..engines.base import Transaction


class _Row(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]
    id: int


R = TypeVar("R", bound=_Row)


class Table(Generic[R]):
    def __init__(self, name: str, row: type[R]) -> None:
        self._row = row
        names = [field.name for field in fields(row)]
        given = [column for column in names if column != "id"]
        self._values = attrgetter(*given)
        self._select = f"SELECT {', '.join(names)} FROM {name} WHERE "
        self._insert = f"INSERT INTO {name} ({', '.join(given)}) VALUES ({','.join('?' * len(given))})"
        self._update = f"UPDATE {name} SET {' = ?, '.join(given)} = ? WHERE id = ?"

    def where(self, tx: Transaction, condition: str, *parameters: object) -> list[R]:
        return [self._row(*row) for row in tx.all(self._select + condition, *parameters)]

    def among(
        self, tx: Transaction, condition: str, values: Collection[object], *parameters: object
    ) -> list[R]:
        return [self._row(*row) for row in tx.among(self._select + condition, values, *parameters)]

    def get(self, tx: Transaction, id: int) -> R | None:
        return next(iter(self.where(tx, "id = ?", id)), None)

    def insert(self, tx: Transaction, row: R) -> R:
        row.id = tx.insert(self._insert, *self._values(row))
        return row

    def update(self, tx: Transaction, rows: Iterable[R]) -> None:
        tx.many(self._update, [(*self._values(row), row.id) for row in rows])
