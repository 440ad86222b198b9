"""A table whose rows are instances of a dataclass with an `id`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from operator import attrgetter
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from ..engines.base import Row, Transaction

LARGEST_ID = 2**63 - 1


class _Row(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]
    id: int


R = TypeVar("R", bound=_Row)


class Table(Generic[R]):
    """Reads and writes the rows of one table. `columns` names those that differ from their fields."""

    def __init__(self, name: str, row: type[R], columns: Mapping[str, str] | None = None) -> None:
        self._row = row
        written = [field.name for field in fields(row) if field.name != "id"]
        self._fields, self._values = ["id", *written], attrgetter(*written)
        names = [(columns or {}).get(field, field) for field in written]
        self._select = f"SELECT id, {', '.join(names)} FROM {name} WHERE "
        self._insert = f"INSERT INTO {name} ({', '.join(names)}) VALUES ({','.join('?' * len(names))})"
        self._update = f"UPDATE {name} SET {' = ?, '.join(names)} = ? WHERE id = ?"

    def _build(self, rows: list[Row]) -> list[R]:
        return [self._row(**dict(zip(self._fields, row, strict=True))) for row in rows]

    def where(self, tx: Transaction, condition: str, *parameters: object) -> list[R]:
        return self._build(tx.all(self._select + condition, *parameters))

    def among(
        self, tx: Transaction, condition: str, values: Collection[object], *parameters: object
    ) -> list[R]:
        return self._build(tx.among(self._select + condition, values, *parameters))

    def first(self, tx: Transaction, condition: str, *parameters: object) -> R | None:
        return next(iter(self.where(tx, condition + " LIMIT 1", *parameters)), None)

    def get(self, tx: Transaction, id: int) -> R | None:
        return self.first(tx, "id = ?", id) if 0 < id <= LARGEST_ID else None

    def get_many(self, tx: Transaction, ids: Collection[int]) -> list[R]:
        return self.among(tx, "id IN ({}) ORDER BY id", ids)

    def insert(self, tx: Transaction, row: R) -> R:
        row.id = tx.insert(self._insert, *self._values(row))
        return row

    def update(self, tx: Transaction, rows: Iterable[R]) -> None:
        tx.many(self._update, [(*self._values(row), row.id) for row in rows])
