"""The other forms of each trace viewer's download, and the Langfuse SDK's spans."""

import base64
import json
from datetime import datetime

import pytest

from otel_consistency_collector.model import Api, Skip
from tests.ingest.support import calls_of
from tests.support.formats import bodies, loaded, read, saved


def steps(recording):
    return [[(step.request, step.live, step.skip) for step in run.steps] for run in recording.runs]


@pytest.mark.parametrize("name", ["jaeger", "phoenix"])
def test_requests_are_those_of_input_value(name):
    document = loaded(name)
    spans = document["data"] if name == "phoenix" else document["data"][0]["spans"]
    values = [
        span.get("attributes") or {tag["key"]: tag["value"] for tag in span.get("tags", ())} for span in spans
    ]
    sent = [json.loads(each["input.value"]) for each in values if "input.value" in each]
    assert bodies(read(document)) == sorted(sent, key=lambda body: len(body["messages"]))


def test_jaegers_short_ids_errors_and_single_traces():
    trace = json.loads(json.dumps(loaded("jaeger")["data"][0]).replace("a30d977ee22571594720", ""))
    trace["spans"][2]["tags"].append({"key": "error", "type": "bool", "value": True})
    (run,) = read(trace).runs
    assert (run.service, run.id, [step.skip for step in run.steps]) == (
        "trams",
        "771f8ca81811".zfill(32),
        [None, Skip.CALL_FAILED],
    )


def with_base64_ids(document):
    def converted(pairs):
        ids = ("traceId", "spanId", "parentSpanId")
        return {key: base64.b64encode(bytes.fromhex(v)).decode() if key in ids else v for key, v in pairs}

    return json.loads(json.dumps(document), object_pairs_hook=converted)


OTLP = loaded("google-adk")
GRAFANA = (
    json.dumps(OTLP)
    .replace("scopeSpans", "instrumentationLibrarySpans")
    .replace('"scope"', '"instrumentationLibrary"')
)


@pytest.mark.parametrize(
    ("document", "format"),
    [
        ({"batches": with_base64_ids(OTLP)["resourceSpans"]}, "Tempo traces"),
        ({"trace": with_base64_ids(OTLP), "metrics": {}}, "Tempo traces"),
        (
            json.loads(
                GRAFANA.replace("resourceSpans", "batches").replace(
                    '"kind": 1', '"kind": "SPAN_KIND_INTERNAL"'
                )
            ),
            "Tempo traces",
        ),
        ({"result": OTLP}, "Jaeger traces"),
    ],
)
def test_otlp_under_other_names(document, format):
    recording = read(document)
    assert (steps(recording), recording.files[0].format) == (steps(read(OTLP)), format)
    assert recording.files[0].libraries == ("gcp.vertex.agent",)


def nested(attributes):
    root = {}
    for key, value in attributes.items():
        *path, leaf = key.split(".")
        node = root
        for name in path:
            node = node.setdefault(name, {})
        node[leaf] = value
    return root


def frame_row(span):
    times = {
        name: datetime.fromisoformat(span[name]).timestamp() * 1000 for name in ("start_time", "end_time")
    }
    row = {name: span[name] for name in ("name", "span_kind", "parent_id", "status_code")} | times
    return row | {
        f"{group}.{key}": value for group in ("context", "attributes") for key, value in span[group].items()
    }


@pytest.mark.parametrize(
    "form",
    [
        lambda spans: [spans],
        lambda spans: spans,
        lambda spans: [
            {"traceId": "t", "spans": [span | {"attributes": nested(span["attributes"])} for span in spans]}
        ],
        lambda spans: [[frame_row(span) | {"attributes.llm.tools": None} for span in spans]],
    ],
    ids=["array", "lines", "nested", "data frame"],
)
def test_phoenixs_forms_keep_what_a_span_inherits(tmp_path, form):
    spans = loaded("phoenix")["data"]
    spans[0]["attributes"]["agent.name"] = "baker"
    recording = read(saved(tmp_path, *form(spans)))
    assert (steps(recording), recording.runs[0].agent) == (steps(read(loaded("phoenix"))), "baker")


def test_phoenixs_nested_messages_are_flattened_again():
    said = [{"message.role": "user", "message.content": "Hi"}]
    attributes = {"llm": {"model_name": "m", "input_messages": said, "invocation_parameters": {"top_p": 0.5}}}
    span = loaded("phoenix")["data"][1] | {"attributes": attributes}
    assert bodies(read(span)) == [
        {"model": "m", "top_p": 0.5, "messages": [{"role": "user", "content": "Hi"}]}
    ]


LANGFUSE = loaded("langfuse.json")
CALLS = [seen.call.read() for seen in calls_of(LANGFUSE)]


@pytest.mark.parametrize("number", [0, 1, 2, 3])
def test_langfuses_langchain_handler_gives_the_request_that_was_sent(number):
    sent = {name: value for name, value in LANGFUSE["wire"][number].items() if name != "stream"}
    written = (
        json.dumps(sent)
        .replace(', "is_error": false', "")
        .replace(r"{\"x\": 1, \"y\": 2}", r"{\"x\":1,\"y\":2}")
    )
    assert CALLS[number].request.body == json.loads(written)
    assert (CALLS[number].decision.text or CALLS[number].decision.tool_calls[0].name) == ("add", "300")[
        number % 2
    ]


def test_langfuses_openai_wrapper_loses_its_filled_in_parameters():
    called, without_tools, streamed, text, responses, *_, by_hand = CALLS[6:]
    assert called.request.body.keys() == {"model", "messages", "tools", "seed", "max_tokens"}
    assert (called.request.input_tokens, without_tools) == (50, Skip.MISSING_TOOLS)
    assert (streamed.decision, responses.decision, text.decision.text) == (
        called.decision,
        called.decision,
        "300",
    )
    assert (responses.request.api, responses.request.body["temperature"]) == (Api.RESPONSES, 0.2)
    assert (by_hand.request.model, by_hand.decision.text) == ("gpt-4o", "3")


@pytest.mark.parametrize(
    ("given", "skip"),
    [
        ('[{"role": "user", "content": "H', Skip.TRUNCATED),
        ('{"args": ["Hi"], "kwargs": {}}', Skip.INCOMPLETE),
        ('[{"role": "user", "content": "@@@langfuseMedia:type=image/png|id=1@@@"}]', Skip.MISSING_MEDIA),
        ("", Skip.NO_CONTENT),
    ],
)
def test_a_langfuse_input_that_is_not_the_request_is_skipped(given, skip):
    document = loaded("langfuse-sdk")
    document["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["attributes"][0]["value"]["stringValue"] = given
    assert read(document).runs[0].steps[0].skip is skip


@pytest.mark.parametrize(
    ("name", "mark"), [("phoenix", {"next_cursor": "U3Bhbjoy"}), ("jaeger", {"errors": [{"code": 404}]})]
)
def test_a_download_that_is_partial_is_announced(name, mark):
    assert read(loaded(name)).notices == ()
    assert "part of the spans" in read(loaded(name) | mark).notices[0]
