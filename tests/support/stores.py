"""Both engines, for tests that must hold on each. Registered in conftest.py."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from otel_consistency_collector.store.engines.sqlite import SqliteStore
from otel_consistency_collector.store.opening import migrate
from tests.support import needs
from tests.support.processes import eventually, free_port, running


class Postgres:
    """A private server on loopback."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        # PostgreSQL refuses to run as root.
        self._user = {"user": "postgres"} if os.geteuid() == 0 else {}
        if self._user:
            shutil.chown(folder, "postgres")
        self._run("initdb", "--auth=trust", "--username=test", "--no-sync", "--encoding=UTF8", "--locale=C")

    def _run(self, program, *arguments):
        command = [needs.program(program), "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.folder, **self._user)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", self.folder / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def new_url(self):
        """An empty schema, which is far fewer files than an empty database."""
        name, url = f"t{uuid.uuid4().hex}", f"postgresql://test@127.0.0.1:{self.port}/postgres"
        with needs.module("psycopg").connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{url}?options=-csearch_path%3D{name}"

    @contextmanager
    def pooled(self, connections):
        """The URL of an empty database, behind PgBouncer in transaction mode."""
        psycopg, name, port = needs.module("psycopg"), f"t{uuid.uuid4().hex}", free_port()
        with psycopg.connect(f"postgresql://test@127.0.0.1:{self.port}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        config, url = self.folder / f"{name}.ini", f"postgresql://test@127.0.0.1:{port}/{name}"
        lines = [
            *("[databases]", f"{name} = host=127.0.0.1 port={self.port} user=test"),
            *("[pgbouncer]", "listen_addr = 127.0.0.1", f"listen_port = {port}", "unix_socket_dir ="),
            *("auth_type = any", "pool_mode = transaction", f"default_pool_size = {connections}"),
            "server_round_robin = 1",
        ]
        config.write_text("\n".join(lines) + "\n")

        def answers():
            with suppress(psycopg.OperationalError), psycopg.connect(url):
                return True

        with running([needs.program("pgbouncer"), "--quiet", config], cwd=self.folder, **self._user):
            eventually(answers)
            yield url


@contextmanager
def postgres_server():
    needs.program("initdb")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def store_options(request, tmp_path):
    """The options that name a new, empty store."""
    if request.param == "sqlite":
        return {"data_dir": tmp_path / "store"}
    return {"database_url": request.getfixturevalue("postgres").new_url()}


@pytest.fixture
def store(store_options):
    # Not at the top: the environments of other SDK versions load this file without the collector's packages.
    from otel_consistency_collector.settings import Settings
    from otel_consistency_collector.store import open_store

    with closing(open_store(Settings(**store_options))) as opened:
        yield opened


class Clock:
    now = 1e9

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def timed_store(tmp_path, clock):
    """A store whose time is `clock.now`."""
    with closing(SqliteStore(tmp_path, clock)) as opened:
        migrate(opened)
        yield opened
