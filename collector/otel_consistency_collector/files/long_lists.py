"""The lists of a document that is too large for memory. They are read an item at a time."""

import marshal
import weakref
from collections.abc import Callable, Sequence
from tempfile import TemporaryFile
from typing import Any


class LongList(Sequence[Any]):
    """A list whose items are loaded when they are asked for."""

    def __init__(self, places: Sequence[Any], load: Callable[[Any], Any]) -> None:
        self._places, self._load = places, load

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        found = self._places[index]
        return list(map(self._load, found)) if isinstance(index, slice) else self._load(found)


class Spool:
    """JSON values in a temporary file that has no name, and goes when they are no longer used."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, value: Any) -> tuple[int, int]:
        return self._file.seek(0, 2), self._file.write(marshal.dumps(value))

    def get(self, place: tuple[int, int] | dict[str, Any]) -> Any:
        """The value at a place. An object that holds long lists of its own stands for itself."""
        if isinstance(place, dict):
            return place
        self._file.seek(place[0])
        return marshal.loads(self._file.read(place[1]))


def is_list(value: Any) -> bool:
    return isinstance(value, list | LongList)
