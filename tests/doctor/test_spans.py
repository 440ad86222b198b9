import asyncio
import subprocess
import time

import pytest

from otel_consistency_collector.doctor import listening
from otel_consistency_collector.doctor.listening import unsafe_fields
from otel_consistency_collector.doctor.spans import _REFUSALS
from otel_consistency_collector.ingest.otlp.refusal import Cause
from otel_consistency_collector.model import Api, Request, Skip
from tests.support import needs, spans
from tests.support.pipeline import Pipeline, chat
from tests.support.processes import clean_environment, eventually, free_port, running
from tests.support.provider import simulated
from tests.support.service import COMMAND, flags, serving

BODY = {"model": "m", "messages": [{"role": "user", "content": "PRIVATE"}]}


def test_with_neither_server_nor_store_it_says_so_and_makes_no_store(command, options):
    with simulated() as provider:
        result = command("--json", replay_url=provider.url)
        assert (result.exit_code, command("--strict", replay_url=provider.url).exit_code) == (0, 1)
    assert result.findings.of("server", "warn") and "--listen" in result.findings.of("spans", "warn")[0].fix
    assert not options["data_dir"].exists()


@pytest.mark.slow
def test_an_empty_store_fails(command, store, store_options):
    result = command(**store_options)
    assert result.exit_code == 1
    assert "FAIL spans    No spans have arrived.\n              Fix: Run the agent with" in result.stdout


def test_skips_are_told_by_service_with_their_advice(doctor, store, store_options):
    pipeline = Pipeline(store)
    pipeline.send(*chat("hello", 3), spans.step(BODY, attributes={"agent_consistency.request.length": 9999}))
    pipeline.send(spans.step(BODY, captured=False), spans.step(BODY, captured=False), service="mute")
    found = doctor(**store_options)
    told = {(f.data["service"], f.data.get("reason"), f.data["steps"], f.status) for f in found.of("content")}
    assert told == {
        ("shop", None, 3, "ok"),
        ("shop", "truncated", 1, "warn"),
        ("mute", "no_content", 2, "fail"),
    }
    assert found.of("content", "fail")[0].fix == Skip.NO_CONTENT.advice
    assert found.of("spans", "ok")[0].data["steps"] == 6


def test_traffic_that_stopped_or_is_never_sampled(doctor, store, store_options):
    Pipeline(store, sample_rate=0).send(*chat("hello", 2))
    with store.write() as tx:
        tx.execute("UPDATE runs SET touched = ?", time.time() - 3 * 86_400)
    found = doctor(**store_options)
    assert "3 days ago" in found.of("spans", "warn")[0].message
    assert "--sample-rate" in found.of("content", "fail")[0].fix


def test_names_from_spans_stay_text(command, store, store_options):
    Pipeline(store).send(spans.step(BODY), service="\x1b[2Jshop\n")
    printed = command(**store_options).stdout
    assert "\\x1b[2Jshop\\n" in printed and "PRIVATE" not in printed


@pytest.mark.slow
def test_a_running_server_with_and_without_its_store(command, options, tmp_path):
    with simulated() as provider, serving(**options, replay_url=provider.url, ingest_token="right") as served:
        assert spans.post(served.otlp, spans.export([spans.span()]), token="right") == 200
        served.until(lambda now: now.sum("spans_received_total"))
        assert "none is a model call" in command().stdout

        batch = spans.export([*chat("hello", 2), spans.step(BODY, captured=False)])
        assert spans.post(served.otlp, batch, token="right") == 200
        served.finished(3)
        same = {"replay_url": provider.url, "ingest_token": "right", "tokens_per_hour": 1e9}
        for place in (options["data_dir"], tmp_path / "elsewhere"):
            result = command("--json", "--steps-per-day=1000", **same, data_dir=place)
            assert result.exit_code == 0
            assert [f.data.get("reason") for f in result.findings if f.status != "ok"] == ["no_content"]
            assert result.findings.figure("tokens_per_day") > 0

        # Under its own, smaller budget, doctor would have drained the server's bucket.
        assert command("--json", replay_url=provider.url).findings.of("options", "warn")
        assert served.metrics().sum("budget_available_tokens") > 23e9
        assert command("--json").findings.of("endpoint", "warn")

        assert "refuses the ingest token" in command(ingest_token="wrong").stdout
        served.until(lambda now: now.sum("batches_rejected_total"))
        assert command("--json", otlp_grpc=f"127.0.0.1:{free_port()}").findings.of("server", "warn")
        assert "1 OTLP request had to be refused as unauthenticated" in command().stdout


def test_another_program_on_the_port(doctor):
    with simulated() as provider:
        assert (
            "not otel-consistency"
            in doctor(http=f"127.0.0.1:{provider.port}").of("server", "fail")[0].message
        )


def test_options_that_serve_would_refuse(doctor, tmp_path):
    found = doctor(otlp_grpc=f"0.0.0.0:{free_port()}", tls_cert=tmp_path / "none", tls_key=tmp_path / "none")
    token, certificate = found.of("options", "fail")
    assert "INGEST_TOKEN" in token.fix and "--tls-cert" in certificate.fix


def test_a_store_that_cannot_be_opened(doctor, options):
    options["data_dir"].mkdir()
    (options["data_dir"] / "store.sqlite3").write_text(
        "not a database, but long enough to be read as one" * 9
    )
    assert doctor().of("store", "fail")


def test_listening_names_unsafe_fields_and_keeps_nothing(doctor, options, monkeypatch):
    batch = spans.export([spans.step(BODY), spans.step({**BODY, "house_style": "x", "routing": 1})])

    async def until_sent_twice(seconds):
        for _ in range(2):
            assert await asyncio.to_thread(spans.post, options["otlp_http"], batch) == 200

    monkeypatch.setattr(listening, "sleep", until_sent_twice)
    found = doctor(listen=60, sample_rate=0.001)
    assert found.figure("steps_per_day") == 2 * 24 * 60
    assert found.of("spans", "ok")[0].data["steps"] == 2
    assert found.of("content", "warn")[0].fix.endswith("--allowed-fields house_style,routing")
    assert not options["data_dir"].exists()


@pytest.mark.parametrize(
    ("extra", "named"),
    [
        ({"known": 1, "new": 1, "unset": None}, ["new"]),
        ({"known": 1}, []),
        ({"new": 1, "web_search_options": {}}, []),
        ({"new": 1, "messages": [{"role": "user", "content": [{"type": "hologram"}]}]}, []),
    ],
)
def test_only_fields_that_can_be_allowed_are_named(extra, named):
    assert unsafe_fields(Request(Api.CHAT, BODY | extra), ["known"]) == named


def test_every_refusal_has_a_fix():
    assert _REFUSALS.keys() == {cause.label for cause in Cause}


@pytest.mark.parametrize("argument", ["--listen=0", "--listen=nan", "--steps-per-day=nan", "--k=1"])
def test_bad_arguments(command, argument):
    assert command(argument).exit_code == 2


@pytest.mark.slow
def test_a_server_with_tls_is_known_by_its_certificate(doctor, options, tmp_path):
    def certificate(name):
        cert, key = tmp_path / f"{name}.crt", tmp_path / f"{name}.key"
        make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=consistency.example"
        subprocess.run([needs.program("openssl"), *make.split(), "-out", cert, "-keyout", key], check=True)
        return {"tls_cert": cert, "tls_key": key, "ingest_token": "t"}

    own = certificate("own")
    with running([*COMMAND, "serve", *flags(options | own)], env=clean_environment()):
        assert "accepts the ingest token" in eventually(lambda: doctor(**own).of("server", "ok"))[1].message
        assert not doctor(**certificate("other")).of("server", "ok")
