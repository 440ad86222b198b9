import json
import os
from contextlib import closing

import pytest
from click.testing import CliRunner

from otel_consistency_collector.cli.store import command
from otel_consistency_collector.service import outcomes
from otel_consistency_collector.service.components import open_components
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.maintenance import Selection, delete
from otel_consistency_collector.store.tables import steps
from otel_consistency_collector.store.tables.labels import Labels
from tests.support import spans
from tests.support.pipeline import Pipeline, chat
from tests.support.provider import always, simulated
from tests.support.service import cli, serving

DAY = 86_400


@pytest.fixture
async def components(store_options):
    settings = Settings(**store_options, max_store_bytes=2**20, replica_name="one")
    async with open_components(settings, create=True) as opened:
        yield opened


def age(store, days):
    with store.write() as tx:
        tx.execute("UPDATE steps SET arrived = arrived - ?", days * DAY)
        tx.execute("UPDATE runs SET touched = touched - ?", days * DAY)


async def test_content_expires_before_figures_and_a_waiting_step_is_counted(components):
    pipeline = Pipeline(components.store)
    pipeline.send(*chat("old", 3, run_id="old", outcome=True))
    pipeline.close_runs()
    age(components.store, 8)
    pipeline.send(*chat("new", 2, run_id="new"))
    await components.retention.enforce()
    with components.store.read() as tx:
        assert [bool(steps.content(tx, step)) for step in pipeline.steps()] == [False] * 3 + [True] * 2
    assert pipeline.counted("steps_skipped_total", -1) == {"expired": 3}
    assert (pipeline.rows("runs"), pipeline.rows("queue"), pipeline.rows("messages")) == (2, 0, 2 + 3)
    age(components.store, 85)
    await components.retention.enforce()
    pipeline.close_runs()
    assert [run.name for run in pipeline.runs()] == ["new"]
    assert pipeline.counted("steps_skipped_total", -1) == {"expired": 5}
    assert (pipeline.rows("steps"), pipeline.rows("messages"), pipeline.rows("message_uses")) == (2, 0, 0)


@pytest.mark.slow
async def test_past_its_size_the_store_loses_its_oldest_runs_and_not_all(components):
    pipeline, retention = Pipeline(components.store), components.retention
    for number in range(100):
        pipeline.send(*chat(os.urandom(10_000).hex(), 1, run_id=str(number)))
        pipeline.send(*chat(os.urandom(10_000).hex(), 1, run_id=str(number)))

    def size():
        with components.store.write() as tx:
            if components.store.shared:
                # Its count of rows lags by a few seconds. Without names it would lock other tests' tables.
                tx.execute(f"ANALYZE {', '.join(tx.tables())}")
            return tx.live_size()

    assert size() > 2**21
    for _ in range(3):
        await retention.enforce()
        size()
    left = [int(run.name) for run in pipeline.runs()]
    assert size() <= 2**20 and len(left) > 10 and left == list(range(100 - len(left), 100))
    assert pipeline.counted("steps_skipped_total", -1) == {"expired": 200 - 2 * len(left)}


@pytest.mark.parametrize(
    "selection",
    [
        Selection(run_ids=("r",)),
        Selection(conversations=("c",)),
        Selection(agents=("a",)),
        Selection(traces=(b"t" * 16,)),
    ],
)
async def test_deletion_takes_the_chosen_run_and_no_other(components, selection):
    pipeline = Pipeline(components.store)
    pipeline.send(*chat("secret", 3, run_id="r", conversation_id="c", agent="a", trace_id=b"t" * 16))
    pipeline.send(*chat("other", 2, run_id="other", agent="b"))
    assert delete(components.store, selection, labels=components.labels) == 1
    with components.store.read() as tx:
        assert all(steps.content(tx, step) for step in pipeline.steps())
    assert [run.name for run in pipeline.runs()] == ["other"] and pipeline.rows("messages") == 2 + 3
    assert pipeline.counted("steps_skipped_total", -1) == {"deleted": 3}


@pytest.mark.slow
def test_after_deletion_the_text_is_in_no_file_of_a_running_server(tmp_path):
    # Short and random, so that compression leaves it as it is.
    question, answer = "Zq7xK2mW9", "Jv4pN8rT1"

    def in_the_files(text):
        return any(text.encode() in path.read_bytes() for path in tmp_path.iterdir())

    with (
        simulated(always(answer)) as provider,
        serving(replay_url=provider.url, data_dir=tmp_path, probe_interval=0.2) as served,
    ):
        body = {"model": "m", "messages": [{"role": "user", "content": question}]}
        served.send(spans.step(body, spans.reply(answer), run_id="r"))
        served.until(lambda now: now.sum("probes_learning") + now.sum("probes"))
        assert in_the_files(question) and in_the_files(answer)
        assert cli("store", "delete", run="r", data_dir=tmp_path).returncode == 0
        assert not in_the_files(question) and not in_the_files(answer)
        assert cli("store", "delete", run="r", data_dir=tmp_path).returncode == 1


async def test_expired_text_is_in_no_file_of_an_open_store(tmp_path):
    def in_the_files():
        return any(b"Zq7xK2mW9" in path.read_bytes() for path in tmp_path.iterdir())

    async with open_components(Settings(data_dir=tmp_path), create=True) as components:
        Pipeline(components.store).send(*chat("Zq7xK2mW9", 1))
        age(components.store, 8)
        assert in_the_files()
        await components.retention.enforce()
        assert not in_the_files()


@pytest.mark.parametrize("id", ["x" * 300, "a\tb", "a\u00a0b"], ids=["long", "tab", "no-break space"])
@pytest.mark.parametrize("option", ["--run", "--conversation", "--agent"])
def test_an_id_is_found_as_it_was_sent(tmp_path, id, option):
    with closing(open_store(Settings(data_dir=tmp_path))) as store:
        pipeline = Pipeline(store)
        for each in (id, id + "2"):
            pipeline.send(*chat("a", 1, run_id=each, conversation_id=each, agent=each))
        with store.write() as tx:
            assert outcomes.record(tx, outcomes.parse({"run_id": id, "outcome": "success"})) == ["matched"]
        assert [run.outcome for run in pipeline.runs()] == [True, None]
        result = CliRunner().invoke(command, ["delete", option, id, "--data-dir", str(tmp_path)])
        assert (result.output, [run.outcome for run in pipeline.runs()]) == ("Deleted 1.\n", [None])


def test_deletion_needs_no_key_of_an_endpoint(tmp_path):
    endpoint = {"name": "a", "url": "http://127.0.0.1:9/v1", "key_variable": "A_KEY_THAT_IS_NOT_SET"}
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"data_dir": str(tmp_path), "endpoints": [endpoint]}))
    with closing(open_store(Settings(data_dir=tmp_path))) as store:
        Pipeline(store).send(*chat("a", 1, run_id="r"))
    result = CliRunner().invoke(command, ["delete", "--run", "r", "--config", str(config)])
    assert result.output == "Deleted 1.\n"


@pytest.mark.parametrize("joined", [False, True], ids=["named from the start", "joined later"])
def test_a_run_is_deleted_by_any_of_its_conversations(store, joined):
    pipeline, trace = Pipeline(store), os.urandom(16)
    pipeline.send(*chat("a", 1, run_id="r", conversation_id="first"))
    pipeline.send(*chat("b", 1, run_id=None if joined else "r", conversation_id="second", trace_id=trace))
    pipeline.send(spans.span(run_id="r", trace_id=trace), *chat("c", 1, run_id="other"))

    assert delete(store, Selection(conversations=("second",)), labels=Labels(10)) == 1
    assert ([run.name for run in pipeline.runs()], pipeline.rows("run_conversations")) == (["other"], 0)


def test_a_run_that_joins_another_while_it_is_being_deleted_still_goes(store, monkeypatch):
    pipeline, trace, write = Pipeline(store), os.urandom(16), store.write
    pipeline.send(*chat("a", 1, trace_id=trace))
    pipeline.send(*chat("secret", 1, run_id="r"))

    def join_first():
        monkeypatch.undo()
        pipeline.send(spans.span(run_id="r", trace_id=trace))
        return write()

    monkeypatch.setattr(store, "write", join_first)
    assert delete(store, Selection(run_ids=("r",)), labels=Labels(10)) == 1
    assert (pipeline.runs(), pipeline.rows("messages")) == ([], 0)
