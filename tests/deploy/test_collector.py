"""No stock Collector runs here. These tests read its files as its manual says that it does.

They show that the patterns and conditions suit real telemetry, and not that a Collector accepts the files.
"""

import json
import re
from itertools import combinations
from types import SimpleNamespace

import pytest
import yaml
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from otel_consistency_collector.export import otlp_events, otlp_values
from otel_consistency_collector.ingest import decode_json, forwarding
from otel_consistency_collector.settings import Settings
from tests.ingest.support import capture, capture_names
from tests.ingest.test_forwarding import CONTENT, keys, spans_of, stripped
from tests.support import spans
from tests.support.needs import ROOT

FOLDER = ROOT / "deploy/collector"
OVERLAYS = sorted(path.stem for path in FOLDER.glob("*.yaml") if path.stem != "base")


def merged(below, above):
    if not isinstance(below, dict) or not isinstance(above, dict):
        return above
    return below | {key: merged(below.get(key), value) for key, value in above.items()}


def configuration(*overlays):
    config = {}
    for name in ("base", *overlays):
        config = merged(config, yaml.safe_load((FOLDER / f"{name}.yaml").read_text().replace("$$", "$")))
    return config


PROCESSORS = configuration(*OVERLAYS)["processors"]


class Map(dict):
    def __init__(self, holder=None):
        super().__init__(
            {a.key: a.value.string_value or str(a.value) for a in holder.attributes} if holder else {}
        )

    def __missing__(self, key):
        return None


def is_match(value, pattern):
    return value is not None and bool(
        re.search(pattern, json.dumps(value) if isinstance(value, dict) else value)
    )


def keep(target, pattern, matching=True):
    for key in [key for key in target if is_match(key, pattern) != matching]:
        del target[key]


# The OTTL that these files use is also Python, but for `nil` and `set`.
OTTL = {
    "nil": None,
    "IsMatch": is_match,
    "keep_matching_keys": keep,
    "delete_matching_keys": lambda target, pattern: keep(target, pattern, matching=False),
    "merge_maps": lambda target, source, strategy: target.update(source),
    **dict(Span.SpanKind.items()),
}


def is_dropped(processor, span=None, log=None, scope=""):
    context = {"scope": SimpleNamespace(name=scope)}
    if span:
        context["span"] = SimpleNamespace(kind=span.kind, attributes=Map(span))
    else:
        context["log"] = SimpleNamespace(event_name=log.event_name, attributes=Map(log))
    conditions = PROCESSORS[processor]["trace_conditions" if span else "log_conditions"]
    return any(eval(condition, OTTL | context) for condition in conditions)


def for_the_back_end(span):
    views = {
        "span": [
            SimpleNamespace(
                attributes=Map(span), cache={}, status=SimpleNamespace(message=span.status.message)
            )
        ],
        "spanevent": [SimpleNamespace(attributes=Map(event)) for event in span.events],
    }
    for group in PROCESSORS["transform/no_content"]["trace_statements"]:
        for view in views[group["context"]]:
            for statement in group["statements"]:
                code = re.sub(r"^set\((.+), (.+)\)$", r"\1 = copy(\2)", statement)
                exec(
                    code,
                    OTTL | {group["context"]: view, "copy": lambda v: dict(v) if isinstance(v, dict) else v},
                )
    return views["span"][0], views["spanevent"]


def logs_of(recorded):
    groups = decode_json(recorded["logs"]).resource_logs if "logs" in recorded else ()
    return [(s.scope.name, log) for group in groups for s in group.scope_logs for log in s.log_records]


@pytest.mark.parametrize("overlays", [c for n in range(len(OVERLAYS) + 1) for c in combinations(OVERLAYS, n)])
def test_every_combination_defines_just_what_it_uses(overlays):
    config = configuration(*overlays)
    pipelines = config["service"]["pipelines"]
    for kind in ("receivers", "processors", "exporters"):
        assert {name for pipeline in pipelines.values() for name in pipeline[kind]} == config[kind].keys()
    queue = config["exporters"]["otlp_http/consistency"]["sending_queue"]
    storage = [queue["storage"]] if "persistent-queue" in overlays else []
    assert storage == config["service"].get("extensions", []) == list(config.get("extensions", {}))
    assert queue["batch"]["max_size"] <= min(Settings().max_batch_bytes, queue["queue_size"])
    for name, pipeline in pipelines.items():
        guarded = any(processor.endswith("/no_content") for processor in pipeline["processors"])
        assert guarded == ("otlp_http/backend" in pipeline["exporters"] and not name.startswith("metrics"))


@pytest.mark.slow
@pytest.mark.parametrize("name", capture_names())
def test_the_filter_keeps_all_that_we_read_and_the_back_end_gets_no_content(name):
    recorded = capture(name)
    request = decode_json(recorded["traces"])
    for span, ours in zip(spans_of(request), spans_of(stripped(request)), strict=True):
        assert not is_dropped("filter/consistency", span)
        passed, events = for_the_back_end(span)
        assert not CONTENT.findall(repr([passed.attributes, passed.status, events]).encode())
        assert {key for key in keys(span) if "gen_ai.usage." in key} <= passed.attributes.keys() <= keys(ours)
    for scope, log in logs_of(recorded):
        if CONTENT.search(log.SerializeToString()):
            assert not is_dropped("filter/consistency", log=log)
            assert is_dropped("filter/no_content", log=log, scope=scope)


def test_the_back_end_is_kept_from_every_namespace_that_serve_removes():
    attributes = {f"{namespace}.anything": "x" for namespace in forwarding._NAMESPACES} | {"http.route": "/"}
    own = spans.step(
        {"model": "m", "messages": ["PRIVATE"]}, spans.reply("PRIVATE"), attributes=attributes, failed=True
    )
    own.status.message = "PRIVATE"
    own.events.add(
        name="exception", attributes=spans.key_values({"exception.message": "PRIVATE", "exception.type": "E"})
    )
    passed, [event] = for_the_back_end(own)
    assert "PRIVATE" not in repr([passed.attributes, passed.status]) and event.attributes == {
        "exception.type": "E"
    }
    assert attributes.keys() & passed.attributes.keys() == {"http.route"}


@pytest.mark.parametrize("tag", [None, *spans.TAGS])
def test_a_database_call_is_dropped_unless_it_has_a_tag(tag):
    query = spans.span({"db.system.name": "postgresql"}, **{tag: "x"} if tag else {})
    query.kind = Span.SPAN_KIND_CLIENT
    assert is_dropped("filter/consistency", query) == (tag is None)


def test_results_and_ordinary_logs_reach_the_back_end():
    result, ordinary = LogRecord(event_name=otlp_events.EVENT), LogRecord()
    assert not is_dropped("filter/no_content", log=result, scope=otlp_values.SCOPE.name)
    assert not is_dropped("filter/no_content", log=ordinary) and is_dropped(
        "filter/consistency", log=ordinary
    )
