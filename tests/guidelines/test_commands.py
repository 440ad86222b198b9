import asyncio
import json
import sqlite3
import unicodedata
from contextlib import closing
from functools import partial

import pytest
from click.testing import CliRunner

from benchmarks.guideline_world import WRITER
from otel_consistency_collector.cli.root import root
from otel_consistency_collector.store.engines.sqlite import FILE_NAME
from tests.support.provider import error
from tests.support.service import flags


def entity(content="Check the order first.", **metadata):
    usual = {
        "category": "recovery",
        "rationale": "It fails less.",
        "trigger": "A refund is asked for",
        "implementation_steps": ["Look", "Refund"],
        "task_description": "Refund order 12",
        "support": 3,
        "generation_method": "consistency",
        "source_task_id": "t-1",
    }
    return {"type": "guideline", "content": content, "metadata": usual | metadata}


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments, status=0, **options):
        options = {"data_dir": tmp_path / "store", **options}
        result = CliRunner().invoke(
            root, ["guidelines", *map(str, arguments), *flags(options)], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def saved(tmp_path):
    def save(value):
        (tmp_path / "in.json").write_text(value if isinstance(value, str) else json.dumps(value))
        return tmp_path / "in.json"

    return save


@pytest.mark.slow
def test_a_round_trip_keeps_every_field_and_makes_no_duplicates(run, saved, store_options):
    entities = [
        entity(),
        entity("Never check the order first.", status="approved", evidence=None, extra={"a": [1, 2**70]})
        | {"id": "7", "created_at": "2026-01-01T00:00:00Z"},
        entity("Half \ud83d and \x00 and \x1b[31m日本語", source_task_id=5, agent_id="support"),
        {"type": "guideline", "content": "Bare."},
    ]
    assert "Imported 4 guidelines" in run("import", saved(entities), **store_options).stdout
    assert json.loads(run("export", **store_options).stdout) == entities
    assert json.loads(run("export", "--status", "approved", **store_options).stdout) == []
    assert "May conflict with guideline 2" in run("approve", 1, "--override", **store_options).stdout
    assert (
        "4 already there"
        in run("import", saved(run("export", **store_options).stdout), **store_options).stdout
    )
    assert json.loads(run("export", "--status", "approved", **store_options).stdout) == entities[:1]
    assert json.loads(run("export", "--status", "pending", **store_options).stdout) == entities[1:]
    assert "\x1b" not in run("list", **store_options).stdout + run("show", 3, **store_options).stdout


def test_other_spellings_of_an_entry_are_that_entry(run, saved):
    plain = entity("Vérifiez le stock.")
    typed = entity(plain["content"], category="Recovery ", support="3.0") | {"type": " GUIDELINE"}
    pasted = entity(unicodedata.normalize("NFD", plain["content"]).replace(" ", "\xa0"))
    assert "1 already there" in run("import", saved([typed, pasted])).stdout
    assert json.loads(run("export").stdout) == [plain]


def test_verifying_for_an_agent_with_no_steps_names_the_agent(run, saved, provider):
    run("import", saved([entity()]), "--agent", "suport")
    assert "No scored step of agent 'suport'" in run("verify", 1, status=1, replay_url=provider.url).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("text", "must be an object"),
        (entity() | {"type": "fact"}, "type"),
        ({"type": "guideline"}, "content"),
        (entity(" \n"), "empty"),
        (entity("x" * 2001), "2000"),
        (entity(["a"]), "content"),
        (entity() | {"metadata": []}, "metadata: Input should be an object"),
        (entity(category="tip"), "metadata.category"),
        (entity(support="many"), "metadata.support"),
        (entity(support=-1), "metadata.support"),
        (entity(implementation_steps=[1]), "metadata.implementation_steps"),
        (entity(score=float("nan")), "NaN"),
        (entity(notes="x" * 100_001), "Shorten"),
    ],
)
def test_a_bad_import_names_the_entry_and_changes_nothing(run, saved, bad, cause):
    run("import", saved([entity()]))
    message = run("import", saved([entity("Another."), bad]), status=2).stderr
    assert "entry 2" in message
    assert cause in message
    assert json.loads(run("export").stdout) == [entity()]


@pytest.mark.parametrize("text", ["", json.dumps([entity()])[:-1], "<html>", "[" * 5000], ids=len)
def test_a_bad_file_does_not_even_create_a_store(run, saved, tmp_path, text):
    assert "Nothing was imported" in run("import", saved(text), status=2).stderr
    assert (run("export").stdout, "no store" in run("export").stderr) == ("[]\n", True)
    assert not (tmp_path / "store").exists()


def test_review(run, saved):
    run("import", saved([entity(), entity("Ask twice.")]), "--agent", "support")
    assert "--override" in run("approve", 1, status=2).stderr
    assert "Reject it instead" in run("retire", 1, status=2).stderr
    assert "no guideline 9" in run("show", 9, status=2).stderr
    run("approve", 1, "--override")
    assert "approved (override)" in run("list").stdout
    run("retire", 1)
    run("reject", 2)
    listed = json.loads(run("list", "--json").stdout)
    assert [(one["status"], one["agent"]) for one in listed] == [
        ("retired", "support"),
        ("rejected", "support"),
    ]
    assert json.loads(run("list", "--json", "--agent", "other").stdout) == []
    assert "--guideline-model" in run("generate", status=2).stderr
    assert "--replay-url" in run("verify", 1, status=2).stderr


@pytest.mark.slow
async def test_generate_and_verify_say_their_cost_first(run, saved, served, provider):
    async with served():
        pass

    def commands():
        options = {"replay_url": provider.url, "k": 15, "prices": {"agent": {"input": 1, "output": 4}}}
        before = len(provider.requests)
        assert "tokens" in run("generate", "--dry-run", guideline_model=WRITER, **options).stderr
        assert len(provider.requests) == before
        assert "Wrote guideline 1" in run("generate", most=1, guideline_model=WRITER, **options).stdout
        assert "at your prices" in run("verify", 1, "--dry-run", **options).stderr
        assert len(provider.requests) == before + 1
        assert "Verdict: passed" in run("verify", 1, **options).stdout
        assert "Flip rate, similar steps" in run("show", 1).stdout
        assert json.loads(run("show", 1, "--json").stdout)["report"]["gain"]["low"] > 0
        assert "Imported 0" in run("import", saved(run("export").stdout)).stdout
        run("import", saved([entity("Be nice.", trigger="It arrived broken and they want money back")]))
        assert json.loads(run("verify", 2, "--json", status=1, **options).stdout)["verdict"] == "no_effect"

    await asyncio.to_thread(commands)


@pytest.mark.slow
async def test_exit_statuses_where_the_provider_fails_or_prompts_have_expired(
    run, served, provider, tmp_path
):
    async with served():
        pass
    options = {"replay_url": provider.url, "k": 15}
    generate = partial(run, "generate", guideline_model=WRITER, **options)

    def commands():
        generate(status=2, spend_per_day=1)  # It has no price, so the model is not asked.
        for status, cause in ((404, "status 404"), (401, "does not accept the key")):
            provider.fail(error(status))
            assert cause in generate(status=1).stderr
            provider.heal()
        first = len(provider.requests)
        provider.fail(error(404), when=lambda received: received is not provider.requests[first])
        some = generate()
        assert "Wrote guideline 1" in some.stdout and "could not be written" in some.stderr
        assert "status 404" in run("verify", 1, status=2, **options).stderr
        with closing(sqlite3.connect(tmp_path / "store" / FILE_NAME)) as store, store:
            store.execute("UPDATE steps SET parts = NULL")
        report = json.loads(run("verify", 1, "--json", status=1, **options).stdout)
        assert report["verdict"] == "inconclusive" and "have expired" in report["reasons"][0]
        assert "It has not been verified" in run("show", 1).stdout

    await asyncio.to_thread(commands)
