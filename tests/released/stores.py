"""The stores that the released commit wrote, and what a user sees of them."""

import gzip
import json
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.released import shop
from tests.released.commands import command
from tests.support import needs
from tests.support.service import get, serving

DATA = Path(__file__).with_name("data")
SQLITE_FILE = "store.sqlite3"
PRICES = {shop.MODEL: {"input": 2.5, "output": 10}}
# The columns of format 1 that hold a time.
_TIMES = {
    "runs": ("started", "touched", "opened"),
    "steps": ("started", "ended", "arrived"),
    "fragments": ("arrived",),
    "queue": ("due",),
    "scores": ("at",),
    "buckets": ("at",),
    "demand": ("since", "at"),
    "duties": ("until",),
    "guidelines": ("created", "reviewed"),
    "watches": ("pass_began", "last_pass", "renewed"),
    "probes": ("captured",),
    "changes": ("began", "detected", "accepted"),
    "change_probes": ("captured",),
    "releases": ("at",),
}


def engine_of(store):
    return "sqlite" if "data_dir" in store else "postgres"


def read(name):
    return gzip.decompress((DATA / f"{name}.gz").read_bytes())


def restore(store, written):
    """Fills an empty store with the released one, as if that had stopped a minute ago."""
    if engine_of(store) == "sqlite":
        store["data_dir"].mkdir()
        (store["data_dir"] / SQLITE_FILE).write_bytes(read("sqlite.db"))
        connection = sqlite3.connect(store["data_dir"] / SQLITE_FILE)
    else:
        connection = needs.module("psycopg").connect(store["database_url"])
        connection.execute(read("postgres.sql"))
    shift = time.time() - 60 - written
    with closing(connection):
        for table, columns in _TIMES.items():
            for column in columns:
                connection.execute(f"UPDATE {table} SET {column} = {column} + {shift} WHERE {column} > 0")
        connection.commit()


@contextmanager
def serving_shop(store, provider, **options):
    fixed = {"replica_name": "only", "prices": PRICES, "guideline_holdback": 0, "probes": 8}
    with serving(replay_url=provider.url, **store, **fixed | options) as served:
        try:
            yield served
        finally:
            if served.process.poll() is None and not provider.answering.is_set():
                served.process.kill()  # It would wait for its replays.


def look(served, store, view):
    """A view is the path of a page's data, or a command."""
    if view.startswith("/"):
        return json.loads(get(served.url + view))
    return command(*view.split(), json=True, **store).json()
