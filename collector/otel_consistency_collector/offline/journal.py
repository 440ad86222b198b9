"""What an unfinished analysis has already paid for.

A journal is named by a digest of all the work, and its entries by their place in that work, so equal
requests in two runs each keep their own candidates. It is deleted when the analysis ends: the next one
must ask the provider again, or it could never see a change.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..model import Json

FORMAT = 1
MAX_AGE_SECONDS = 7 * 86_400


def journal_folder() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    return (Path(state) if state else Path.home() / ".local" / "state") / "otel-consistency" / "journals"


class Journal:
    """Trouble with the file costs the ability to resume, never the analysis."""

    def __init__(self, digest: str, notice: Callable[[str], None], *, fresh: bool = False) -> None:
        self._notice = notice
        self._database: sqlite3.Connection | None = None
        self._entries: dict[str, str] = {}
        try:
            self._open(journal_folder(), f"v{FORMAT}-{digest}.sqlite", fresh)
        except (OSError, RuntimeError, sqlite3.Error) as error:  # RuntimeError: the user has no home.
            self._give_up(error)

    def get(self, key: str) -> Json | None:
        return json.loads(self._entries[key]) if key in self._entries else None

    def put(self, key: str, value: Json) -> None:
        self._entries[key] = text = json.dumps(value)
        if self._database:
            try:
                self._database.execute(
                    "insert or replace into entries values (?, ?, ?)", (key, text, time.time())
                )
            except sqlite3.Error as error:
                self._give_up(error)

    def close(self, *, finished: bool) -> None:
        if not self._database:
            return
        if finished:
            with suppress(sqlite3.Error):  # Under the lock, in case the file can't be removed.
                self._database.execute("delete from entries")
        self._database.close()
        self._database = None
        if finished or not self._entries:
            _remove(self._path)

    def _open(self, folder: Path, name: str, fresh: bool) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        oldest = time.time() - MAX_AGE_SECONDS
        for other in folder.glob("v*.sqlite"):
            with suppress(OSError):
                if other.stat().st_mtime < oldest:
                    _remove(other)
        self._path = folder / name
        expired = float("inf") if fresh else oldest
        try:
            self._load(expired)
        except sqlite3.OperationalError:  # Locked or full, which another file would not cure.
            raise
        except sqlite3.DatabaseError:
            self._notice("The journal of an earlier attempt is damaged, so this one starts again.")
            self.close(finished=True)
            self._load(expired)

    def _load(self, expired: float) -> None:
        if not self._path.exists():  # Opening and closing it would drop another thread's lock.
            self._path.touch(mode=0o600)  # It holds model output.
        self._database = database = sqlite3.connect(self._path, timeout=0, isolation_level=None)
        # The lock is held until we close or die. Without syncing, a write still survives `kill -9`.
        database.execute("pragma locking_mode = exclusive")
        database.execute("pragma synchronous = off")
        database.execute("begin exclusive")
        database.execute(
            "create table if not exists entries (key text primary key, value text, written real)"
        )
        database.execute("delete from entries where written < ?", (expired,))
        database.execute("commit")
        self._entries = dict(database.execute("select key, value from entries"))

    def _give_up(self, error: Exception) -> None:
        if self._database:
            self._database.close()
            self._database = None
        cause = "the same analysis is already running" if "locked" in str(error) else str(error)
        self._notice(f"No journal is kept ({cause}), so an interrupted analysis would start again.")


def _remove(path: Path) -> None:
    for file in (path, path.with_name(path.name + "-journal")):
        with suppress(OSError):
            file.unlink()
