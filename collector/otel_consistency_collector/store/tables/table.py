"""A table whose rows are instances of a dataclass with an `id`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import starmap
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
        written = [field.name for field in fields(row) if field.name != "id"]
        self._values = attrgetter(*written)
        # Made as dataclasses make their own methods. A dictionary for each row takes three times as long.
        keywords = ", ".join(f"{name}={name}" for name in written)
        self._from_values = eval(f"lambda id, {', '.join(written)}: _row(id=id, {keywords})", {"_row": row})
        names = [(columns or {}).get(field, field) for field in written]
        self._select = f"SELECT id, {', '.join(names)} FROM {name} WHERE "
        self._insert = f"INSERT INTO {name} ({', '.join(names)}) VALUES ({','.join('?' * len(names))})"
        self._update = f"UPDATE {name} SET {' = ?, '.join(names)} = ? WHERE id = ?"
        self._save = (
            f"INSERT INTO {name} (id, {', '.join(names)}) VALUES {{}} ON CONFLICT (id) DO UPDATE SET "
            + ", ".join(f"{column} = excluded.{column}" for column in names)
        )

    def _build(self, rows: Iterable[Row]) -> Iterator[R]:
        return starmap(self._from_values, rows)

    def where(self, tx: Transaction, condition: str, *parameters: object) -> list[R]:
        return list(self._build(tx.send(self._select + condition, *parameters)))

    def among(
        self, tx: Transaction, condition: str, values: Collection[object], *parameters: object
    ) -> list[R]:
        return list(self.send_among(tx, condition, values, *parameters))

    def send_among(
        self, tx: Transaction, condition: str, values: Collection[object], *parameters: object
    ) -> Iterator[R]:
        return self._build(tx.send_among(self._select + condition, values, *parameters))

    def send_each(self, tx: Transaction, condition: str, rows: Collection[Sequence[object]]) -> Iterator[R]:
        return self._build(tx.send_each(self._select + condition, rows))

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

    def save(self, tx: Transaction, rows: Iterable[R]) -> None:
        """Write many rows in one statement. Each is locked, or is new and has one of `new_ids`."""
        tx.send_rows(self._save, [(row.id, *self._values(row)) for row in rows])
