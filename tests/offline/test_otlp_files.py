import base64
import gzip
import json

import pytest
import zstandard
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest

from otel_consistency_collector import analyze
from otel_consistency_collector.ingest import decode_json
from otel_consistency_collector.model import Fidelity, Skip
from otel_consistency_collector.offline.readers.runs import read_runs
from otel_consistency_collector.settings import Settings
from tests.support import needs
from tests.support.provider import simulated
from tests.support.recordings import invoke
from tests.support.spans import export, reply, span, step


def body(text):
    return {"model": "m", "temperature": 1, "messages": [{"role": "user", "content": text}]}


FIRST = export([step(body("one"), reply("Yes."), run_id="r", started=1)])
SECOND = export(
    [step(body("two"), reply("No."), run_id="r", started=2), span(run_id="r", task_id="t", outcome=True)]
)
METRICS = ExportMetricsServiceRequest(
    resource_metrics=[
        {"scope_metrics": [{"metrics": [{"name": "calls", "sum": {"data_points": [{"as_int": 1}]}}]}]}
    ]
)


def as_json(request):
    def hex_ids(fields):
        return {
            name: base64.b64decode(value).hex() if name.endswith("Id") else value for name, value in fields
        }

    document = json.dumps(MessageToDict(request, use_integers_for_enums=True))
    return json.dumps(json.loads(document, object_pairs_hook=hex_ids)).encode()


def framed(data):
    return len(data).to_bytes(4) + data


FORMS = {
    "json": lambda request: as_json(request) + b"\n",
    "json, gzipped": lambda request: gzip.compress(as_json(request) + b"\n"),
    "json, each message in zstd": lambda request: framed(zstandard.compress(as_json(request))),
    "proto": lambda request: framed(request.SerializeToString()),
    "proto, each message in zstd": lambda request: framed(zstandard.compress(request.SerializeToString())),
    "proto, the file in zstd": lambda request: zstandard.compress(framed(request.SerializeToString())),
}


def read(tmp_path, *files):
    paths = [tmp_path / f"file{number}" for number in range(len(files))]
    for path, data in zip(paths, files, strict=True):
        path.write_bytes(data)
    return read_runs(paths, [], Settings())


@pytest.mark.parametrize("write", FORMS.values(), ids=FORMS)
def test_a_run_is_joined_across_files_and_a_repeated_span_counts_once(tmp_path, write):
    recording = read(tmp_path, write(SECOND) + write(METRICS) + write(FIRST), write(FIRST))
    (run,) = recording.runs
    assert (run.id, run.service, run.facts.task_id, run.facts.outcome) == ("r", "shop", "t", True)
    assert [(each.request.body, each.fidelity) for each in run.steps] == [
        (body("one"), Fidelity.EXACT),
        (body("two"), Fidelity.EXACT),
    ]
    assert recording.problems == ()


@pytest.mark.parametrize("write", FORMS.values(), ids=FORMS)
def test_messages_before_a_cut_off_end_survive(tmp_path, write):
    recording = read(tmp_path, write(FIRST) + write(SECOND)[:-40])
    assert len(recording.runs[0].steps) == 1
    assert recording.problems


def test_a_damaged_message_is_named_and_the_next_is_read(tmp_path):
    write = FORMS["proto"]
    recording = read(tmp_path, write(FIRST) + framed(b"\n\xff\xff garbage") + write(SECOND))
    assert len(recording.runs[0].steps) == 2
    assert [problem.cause[:31] for problem in recording.problems] == ["item 2: it is not OTLP protobuf"]


@pytest.mark.parametrize("form", ["json", "proto"])
@pytest.mark.parametrize("order", [("traces", "logs"), ("logs", "traces")])
def test_content_in_log_events_is_joined_from_another_file(tmp_path, form, order):
    folder = needs.shared("data/dialects/official-openai-events")
    requests = (decode_json(json.loads((folder / f"{name}.json").read_text())) for name in order)
    recording = read(tmp_path, *map(FORMS[form], requests))
    assert [each.fidelity for run in recording.runs for each in run.steps] == [Fidelity.REBUILT] * 3
    assert recording.problems == ()


def test_skips_are_explained_and_divergence_is_known_for_exact_requests(tmp_path):
    more = [
        step(body("three"), reply("Yes."), captured=False, run_id="r", started=3),
        step(body("four"), failed=True, run_id="r", started=4),
        span(run_id="outcome only", task_id="t", outcome=False),
    ]
    (path := tmp_path / "traces").write_bytes(b"".join(map(FORMS["json"], (FIRST, SECOND, export(more)))))
    with simulated("Yes.") as provider:
        analysis = analyze(path, replay_url=provider.url)
        (stressed,) = analyze(path, replay_url=provider.url, mode="stress").runs
    (card,) = analysis.runs
    assert [each.diverged for each in card.steps] == [False, True, None, None]
    assert [each.diverged for each in stressed.steps] == [None] * 4
    assert (card.score, card.score_at_most) == (pytest.approx(2 / 3), 1)
    assert Skip.NO_CONTENT.advice in str(analysis)
    assert analysis.reliability.mean_at_k.value == 0.5


def test_a_file_without_content_never_passes_a_gate(tmp_path):
    (path := tmp_path / "traces").write_bytes(as_json(export([step(body("one"), captured=False)])))
    with simulated() as provider:
        result = invoke("analyze", path, "--replay-url", provider.url, "--fail-under", 0, "--json")
    assert (result.exit_code, json.loads(result.stdout)["gate"]["passed"]) == (2, False)
    assert Skip.NO_CONTENT.advice in result.stderr
