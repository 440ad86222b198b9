"""Writes `data/` from the installed package, which must be the released one. README.md says how."""

import gzip
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.error import HTTPError

from tests.released import agent, shop, stores, surface
from tests.released.commands import command
from tests.support import needs
from tests.support.stores import postgres_server


def save(name, data):
    data = data if isinstance(data, bytes) else json.dumps(data, indent=1).encode()
    (stores.DATA / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))


def record_surface():
    facts = {collect.__name__: sorted(set(collect())) for collect in (*surface.QUICK, *surface.SLOW)}
    surface.SNAPSHOT.write_text(json.dumps(facts, indent=1) + "\n")


def _drained(served):
    return served.until(lambda now: not now.sum("queue_depth") and not now.sum("open_runs"))


def _write_guidelines(store, provider):
    """One that is verified and approved, and one that awaits review."""
    options = store | {"replay_url": provider.url}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        advice = "Give the carrier's tracking link whenever a parcel is late."
        json.dump([{"type": "guideline", "content": advice, "metadata": {"trigger": "A late parcel."}}], file)
        file.flush()
        results = [
            command("guidelines", "generate", guideline_model=shop.WRITER, **options),
            command("guidelines", "verify", 1, **options),
            command("guidelines", "approve", 1, override=True, **store),
            command("guidelines", "import", file.name, **store),
        ]
    print(*results, sep="\n")
    assert [result.status for result in (results[0], *results[2:])] == [0, 0, 0]


def _fill(store, provider, recorder):
    """Returns the guideline look-up that the agent sent, with its answer."""
    with stores.serving_shop(store, provider, probe_interval=0.2) as served:
        recorder.target = served.otlp
        for batch, version in {"a": "1.0", "b": "1.0", "c": "1.1"}.items():
            with agent.instrumented(recorder.url, version):
                agent.handle_tickets(provider, batch, shop.TICKETS)
            _drained(served)
        with agent.instrumented(recorder.url, "1.1"):
            agent.ask_each_api(provider, "scored")
            agent.go_wrong(provider, "skipped")
        _drained(served)
        _write_guidelines(store, provider)
        with agent.instrumented(recorder.url, "1.1", inject_guidelines=True):
            agent.handle_tickets(provider, "guided", [1002])
        _drained(served)
        asked = next(sent for sent in recorder.sent if sent["path"] == "/v1/guidelines")
        answer = json.loads(agent.send(served.otlp, asked)[2])
        served.until(lambda now: now.sum("probes", model=shop.MODEL) == 8, 300)
        provider.changed = True
        served.until(lambda now: now.sum("provider_changed"), 300)
    provider.changed = False
    provider.answering.clear()
    with stores.serving_shop(store, provider) as served:
        with agent.instrumented(served.otlp, "1.1"):
            agent.handle_tickets(provider, "queued", [1001, 1006])
            agent.ask_each_api(provider, "queued")
        time.sleep(5)  # For the runs to end and their steps to be queued.
    with (
        stores.serving_shop(store, provider, run_idle=3600) as served,
        agent.instrumented(served.otlp, "1.1"),
    ):
        agent.handle_tickets(provider, "open", [1005])
    return asked, answer


def _views(served, store):
    """Each list, and the page of all that is in it."""
    yield from (
        "/api/overview",
        "/api/reliability",
        "/api/steps",
        "/api/runs",
        "/api/changes",
        "/api/guidelines",
    )
    yield from ("changes list", "changes show 1", "guidelines list", "guidelines show 1", "guidelines show 2")
    yield from ("/api/changes/1", "/api/guidelines/1", "/api/guidelines/2")
    runs = len(stores.look(served, store, "/api/runs")["runs"])
    steps = int(served.metrics().sum("steps_seen_total"))
    yield from (f"/api/runs/{run}" for run in range(1, runs + 1))
    for path in (f"/api/steps/{step}" for step in range(1, steps + 1)):
        yield path
        with suppress(HTTPError):  # A skipped step has none.
            stores.look(served, store, f"{path}/request")
            yield f"{path}/request"


def _record_store(store, dump):
    with shop.listening(shop.Provider) as provider, shop.listening(agent.Recorder) as recorder:
        asked, answer = _fill(store, provider, recorder)
        written = time.time()
        dump()
        with stores.serving_shop(store, provider) as served:
            time.sleep(5)
            now = served.metrics()
            views = {view: stores.look(served, store, view) for view in _views(served, store)}
    metrics = [[sample.name, sample.labels, sample.value] for sample in now.samples]
    save(f"{stores.engine_of(store)}.json", {"written": written, "views": views, "metrics": metrics})
    return {"sent": recorder.sent, "look_up": asked, "answer": answer}


def record_sqlite():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, stores.SQLITE_FILE)

        def dump():
            with closing(sqlite3.connect(path)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            save("sqlite.db", path.read_bytes())

        save("agent.json", _record_store({"data_dir": Path(folder)}, dump))


def record_postgres():
    with postgres_server() as server:
        url = f"postgresql://test@127.0.0.1:{server.port}/postgres"

        def dump():
            script = subprocess.check_output(
                [needs.program("pg_dump"), "--inserts", "--no-owner", url], text=True
            )
            # So that it loads into any schema, and without psql.
            script = re.sub(r"^(--|\\|SET |SELECT pg_catalog.set_config).*\n", "", script, flags=re.M)
            save("postgres.sql", script.replace("public.", "").encode())

        _record_store({"database_url": url}, dump)


PARTS = {"surface": record_surface, "sqlite": record_sqlite, "postgres": record_postgres}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
