"""The JSON members of a zip archive, such as Inspect AI's `.eval`."""

import json
import sys
from typing import Any

from ..model import InputError
from .user_file import MAX_BYTES, UserFile

_SIGNATURE = b"PK\x03\x04"


def is_archive(file: UserFile) -> bool:
    return file.binary().read(4) == _SIGNATURE


class Archive:
    """Raises InputError for damage. Members may be compressed with zstd."""

    def __init__(self, file: UserFile) -> None:
        if sys.version_info >= (3, 14):
            import zipfile
        else:
            from backports.zstd import zipfile
        self._file, self._read = file, 0
        try:
            self._zip = zipfile.ZipFile(file.binary())
        except Exception as error:
            raise InputError(f"the archive is cut off or damaged ({error}). Copy the file again.") from None
        self.names: list[str] = list(dict.fromkeys(self._zip.namelist()))  # The last of a name counts.

    def json(self, name: str) -> Any:
        if self._zip.getinfo(name).file_size > MAX_BYTES:
            raise InputError(f"its member {name} holds over {MAX_BYTES // 2**20} MiB. Remove it.")
        self._read += 1
        self._file.on_progress(f"Reading {self._file.name}", self._read, len(self.names))
        try:
            return json.loads(self._zip.read(name))
        except Exception as error:  # Each codec has an error class of its own.
            raise InputError(f"its member {name} is damaged ({error}). Copy the file again.") from None
