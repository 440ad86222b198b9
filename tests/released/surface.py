"""Collects the public surface as facts, each one line of text, so that an addition only adds lines."""

import base64
import dataclasses
import gzip
import inspect
import json
import os
import re
import sys
import tempfile
import urllib.error
import urllib.request
from collections.abc import Mapping
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

import yaml
from opentelemetry import baggage, context
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

import otel_consistency
import otel_consistency_collector
from tests.released import agent, shop
from tests.released.commands import command
from tests.support.needs import ROOT
from tests.support.processes import eventually
from tests.support.service import get, serving

SNAPSHOT = Path(__file__).with_name("data") / "surface.json"


def missing(released, facts):
    """The released facts that no longer hold."""
    return sorted(set(released) - set(facts))


def commands(*words):
    """Each command, flag and choice that `--help` lists, and which flags take a value."""
    shown = command(*words, "--help")
    assert shown.status == 0, shown.stderr
    name = " ".join(["otel-consistency", *words])
    yield name
    options, _, subcommands = shown.stdout.partition("\nOptions:\n")[2].partition("\nCommands:\n")
    for spelling in re.findall(r"^  (-\S+(?: \S+)*)", options, re.M):
        names, value = re.match(r"(-[\w-]+(?:(?:, | / )-[\w-]+)*) ?(\S*)", spelling).groups()
        for flag in re.split(", | / ", names):
            yield f"{name} {flag}{' VALUE' if value else ''}"
            if choices := re.fullmatch(r"\[(.+\|.+)\]", value):
                yield from (f"{name} {flag} {choice}" for choice in choices[1].split("|"))
    for subcommand in re.findall(r"^  (\S+)", subcommands, re.M):
        yield from commands(*words, subcommand)


def python_names():
    for package in (otel_consistency, otel_consistency_collector):
        for name in package.__all__:
            yield from describe(f"{package.__name__}.{name}", getattr(package, name))
    yield from _arguments("otel_consistency.Run", otel_consistency.Run)
    for point in entry_points(group="opentelemetry_instrumentor"):
        if point.module.startswith("otel_consistency"):
            yield f"entry point {point.group}: {point.name} is {point.load().__name__}"


def describe(name, value):
    yield name
    if not inspect.isclass(value):
        yield from _arguments(name, value)
    elif issubclass(value, Exception):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__ if base.__module__ == "builtins")
    else:
        for attribute in _attributes(value):
            yield f"{name}.{attribute}"
            method = getattr(value, attribute, None)
            if inspect.isfunction(method):
                yield from _arguments(f"{name}.{attribute}", method)


def _attributes(kind):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    protocols = ("__call__", "__enter__", "__aenter__", "__iter__", "__len__")
    return {name for name in (*dir(kind), *fields) if not name.startswith("_") or name in protocols}


def _arguments(name, function):
    parameters = inspect.signature(function).parameters.values()
    yield f"{name} is {'awaited' if inspect.iscoroutinefunction(function) else 'called'}"
    needed = 0
    for place, parameter in enumerate(parameters):
        if parameter.kind is parameter.VAR_KEYWORD:
            yield f"{name} takes any keyword"
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            if parameter.kind is not parameter.KEYWORD_ONLY:
                yield f"{name} takes {parameter.name} in place {place}"
            if parameter.kind is not parameter.POSITIONAL_ONLY:
                yield f"{name} takes {parameter.name}="
            if parameter.default is parameter.empty:
                needed += 1
            else:
                yield f"{name} can do without {parameter.name}"
    yield from (f"{name} needs at most {count} arguments" for count in range(needed, 4))


def _reference(page):
    """The rows of a generated page, which another test holds equal to the code, each with its heading."""
    for line in (ROOT / "docs" / "reference" / f"{page}.md").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            heading = line
        elif line.startswith("| `"):
            yield heading, [cell.strip().replace("`", "") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]


def settings():
    for heading, (name, *_) in _reference("settings"):
        yield f"endpoints[].{name}" if "`endpoints`" in heading else name


def metrics():
    for _, (name, kind, labels, _) in _reference("metrics"):
        yield f"{name} is a {kind}"
        yield from (f"{name} has the label {label}" for label in re.findall(r"\w+", labels))


def skip_reasons():
    return [reason for _, (reason, _) in _reference("skips")]


def rules():
    for group in yaml.safe_load((ROOT / "deploy" / "prometheus" / "rules.yml").read_bytes())["groups"]:
        for rule in group["rules"]:
            yield f"alert {rule['alert']}" if "alert" in rule else f"record {rule['record']}"


def dashboards():
    return [json.loads(path.read_bytes())["uid"] for path in (ROOT / "dashboards" / "json").glob("*.json")]


def json_keys(name, value):
    """The path of each key."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{name}.{key}"
            yield from json_keys(f"{name}.{key}", item)
    elif isinstance(value, list):
        for item in value:
            yield from json_keys(f"{name}[]", item)


def _run_record(order, remedy, *, success):
    def call(name):
        function = {"name": name, "arguments": json.dumps({"order": order})}
        return {"role": "assistant", "tool_calls": [{"id": name, "type": "function", "function": function}]}

    messages = [
        {"role": "user", "content": shop.TICKETS[order]},
        call("find_order"),
        {"role": "tool", "tool_call_id": "find_order", "content": "In stock."},
        call(remedy),
    ]
    return {"model": shop.MODEL, "tools": shop.TOOLS, "temperature": 0, "messages": messages} | {
        "task_id": str(order),
        "success": success,
        "tier": "standard",
    }


RUNS = [
    _run_record(order, remedy, success=remedy == shop.right_remedy(order))
    for order, remedies in {1001: ("replace", "refund"), 1005: ("track", "track")}.items()
    for remedy in remedies
]
PRICES = {shop.MODEL: {"input": 2.5, "output": 10}}


@contextmanager
def _workspace():
    """A provider, and a folder of input files. Each file also has a twin that ends in a bad record."""
    sets = [{"id": "a", "candidates": ["Yes.", "Yes.", "No."]}]
    outcomes = [{"task_id": task, "success": bool(task % 3 or n)} for task in range(6) for n in range(3)]
    with tempfile.TemporaryDirectory() as name, shop.listening(shop.Provider) as provider:
        folder = Path(name)
        for file, records in {"runs": RUNS, "sets": sets, "outcomes": outcomes}.items():
            lines = "".join(f"{json.dumps(record)}\n" for record in records)
            (folder / file).write_text(lines)
            (folder / f"{file}-damaged").write_text(lines + "{oops\n" + lines[: lines.index("\n") + 1])
        with mock.patch.dict(os.environ, XDG_STATE_HOME=name):
            yield folder, provider


def file_commands():
    """The exit statuses and JSON keys of the commands that read files."""
    with _workspace() as (folder, provider):
        replay = {"replay_url": provider.url, "prices": PRICES}
        cases = {
            "score": ("score", "sets", {}),
            "score below the gate": ("score", "sets", {"fail_under": 0.9}),
            "score of a bad record": ("score", "sets-damaged", {}),
            "score of no file": ("score", "absent", {}),
            "passk": ("passk", "outcomes", {"k": 3}),
            "passk of a bad record": ("passk", "outcomes-damaged", {"k": 3}),
            "passk of too few runs": ("passk", "outcomes", {"k": 9}),
            "analyze --dry-run": ("analyze", "runs-damaged", {"dry_run": True, "prices": PRICES}),
            "analyze": ("analyze", "runs", replay),
            "analyze below the gate": ("analyze", "runs", replay | {"fail_under": 1}),
            "analyze of a bad record": ("analyze", "runs-damaged", replay),
            "analyze at the token limit": ("analyze", "runs", replay | {"token_limit": 5000}),
            "analyze of no file": ("analyze", "absent", replay),
            "analyze with a bad option": ("analyze", "runs", replay | {"k": 0}),
        }
        for case, (name, file, options) in cases.items():
            result = command(name, folder / file, json=True, **options)
            yield f"{case} exits with {result.status}"
            if result.stdout:
                keys = json_keys(f"{name}{' --dry-run' * ('dry_run' in options)} --json ", _first(result))
                # The keys of these two are the user's data.
                yield from (key for key in keys if not re.search(r"\.(skipped|by_model)\.", key))


def _first(result):
    return json.JSONDecoder().raw_decode(result.stdout)[0]


def python_results():
    """What a program can read from the results, also where their own class has no public name."""
    with _workspace() as (folder, provider):
        api, runs = otel_consistency_collector, folder / "runs-damaged"
        analysis = api.analyze(runs, replay_url=provider.url, prices=PRICES)
        results = {
            "analyze()": analysis,
            "forecast()": api.forecast(runs, prices=PRICES),
            "score_file()": api.score_file(folder / "sets-damaged"),
            "step": analysis.runs[0].weakest,
            "step.live": analysis.runs[0].weakest.live,
        }
    for name, result in results.items():
        for attribute in _attributes(type(result)):
            value = getattr(result, attribute)
            item = value[0] if type(value) in (list, tuple) and value else value
            if dataclasses.is_dataclass(item) and type(item).__name__ not in api.__all__:
                path = f"{name}.{attribute}{'' if item is value else '[]'}"
                yield from (f"{path}.{field.name}" for field in dataclasses.fields(item))


_COMPARATOR = """
class Digits:
    def same(self, left, right):
        return [*filter(str.isdigit, left)] == [*filter(str.isdigit, right)]
"""


def comparators():
    """A package that installs a comparator changes a score, in both places where a setting can name it."""

    def dial(number):
        function = {"name": "dial", "arguments": json.dumps({"number": number})}
        return {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}

    cases = {
        "loosen_arguments": ([dial("555-0100"), dial("tel 5550100")], {"dial.number": "digits"}),
        "reply_comparator": (["Yes, call 555.", "No, never call 555."], "digits"),
    }
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(sys, "path", [folder, *sys.path]):
        Path(folder, "shop_digits.py").write_text(_COMPARATOR)
        about = Path(folder, "shop_digits-1.dist-info")
        about.mkdir()
        (about / "METADATA").write_text("Name: shop-digits\nVersion: 1\n")
        (about / "entry_points.txt").write_text("[otel_consistency.comparators]\ndigits = shop_digits:Digits")
        score = otel_consistency_collector.score
        for setting, (candidates, value) in cases.items():
            before, after = score(candidates).stability, score(candidates, **{setting: value}).stability
            yield f"otel_consistency.comparators, named in {setting}: stability {before:g} becomes {after:g}"


def _received(recorder, path, message):
    bodies = (base64.b64decode(sent["body"]) for sent in recorder.sent if sent["path"] == path)
    return [message.FromString(gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body) for body in bodies]


def _value_facts(name, attributes):
    return (f"{name} has {each.key}: {each.value.WhichOneof('value')}" for each in attributes)


def _work(provider, recorder):
    def refuse(text):
        raise ValueError

    with agent.instrumented(recorder.url):
        agent.handle_tickets(provider, "plain", [1005])
        agent.go_wrong(provider, "plain")
        token = context.attach(baggage.set_baggage("agent_consistency.replay", "true"))
        agent.handle_tickets(provider, "gateway", [1005])
        context.detach(token)
    for batch, redact in {"redacted": str.lower, "omitted": refuse}.items():
        with agent.instrumented(recorder.url, redact=redact):
            agent.handle_tickets(provider, batch, [1005])


def span_attributes():
    """Of the spans that an agent sends."""
    with shop.listening(shop.Provider) as provider, shop.listening(agent.Recorder) as recorder:
        _work(provider, recorder)
    for request in _received(recorder, "/v1/traces", ExportTraceServiceRequest):
        for scope in (scope for resource in request.resource_spans for scope in resource.scope_spans):
            for span in scope.spans:
                yield from _value_facts(f"a span of {scope.scope.name}", span.attributes)


class _Watched(Mapping):
    def __init__(self, values):
        self._values, self.asked = values, set()

    def __getitem__(self, name):
        self.asked.add(name)
        return self._values[name]

    def __iter__(self):
        return iter(self._values)

    def __len__(self):
        return len(self._values)


def variables():
    """Those that the agent's side and the collector's side look up."""
    agents = {"OTEL_CONSISTENCY_ENDPOINT": "https://127.0.0.1:1"}  # Nothing is recorded, so nothing is sent.
    with mock.patch.object(os, "environ", _Watched(os.environ | agents)) as seen:
        instrumentor = otel_consistency.ConsistencyInstrumentor()
        instrumentor.instrument()
        instrumentor.uninstrument()
    yield from (f"the agent reads {name}" for name in seen.asked if name.startswith("OTEL_CONSISTENCY_"))
    for name, value in {"K": "0", "SAMPLE_RATE": "2", "CONFIG": "absent.yaml"}.items():
        with mock.patch.dict(os.environ, {f"OTEL_CONSISTENCY_{name}": value}):
            try:
                otel_consistency_collector.score(["a", "a"])
            except otel_consistency_collector.InputError:
                yield f"the collector refuses OTEL_CONSISTENCY_{name}={value}"


class _Stay(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_):
        return None


def _status(url, body=None):
    request = urllib.request.Request(url, body, {"content-type": "application/json"})
    try:
        with urllib.request.build_opener(_Stay).open(request, timeout=30) as response:
            return response.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def service():
    """The routes of `serve`, and the events that it sends on."""
    with (
        tempfile.TemporaryDirectory() as folder,
        shop.listening(shop.Provider) as provider,
        shop.listening(agent.Recorder) as results,
        serving(data_dir=folder, replay_url=provider.url, results_endpoint=results.url) as served,
    ):
        for path, methods in json.loads(get(f"{served.url}/api/openapi.json"))["paths"].items():
            for method, operation in methods.items():
                route = f"{method.upper()} {re.sub(r'{[^}]+}', 'ID', path)}"
                yield route
                asked = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
                for content in operation.get("requestBody", {}).get("content", {}).values():
                    asked += content.get("schema", {}).get("properties", {})
                yield from (f"{route} takes {name}" for name in asked)
        for path in ("/metrics", "/healthz", "/readyz", "/find?q=x", "/sign-in"):
            yield f"GET {path} gives {_status(served.url + path)}"
        posts = {
            "/v1/traces": {},
            "/v1/logs": {},
            "/v1/outcomes": {"run_id": "r", "outcome": "success"},
            "/v1/guidelines": dict.fromkeys(("service", "agent", "run_id", "task_id", "task"), "x"),
        }
        for path, body in posts.items():
            yield f"POST {path} gives {_status(served.otlp + path, json.dumps(body).encode())}"
        with agent.instrumented(served.otlp):
            agent.handle_tickets(provider, "first", [1001])
        for request in eventually(lambda: _received(results, "/v1/logs", ExportLogsServiceRequest)):
            for record in request.resource_logs[0].scope_logs[0].log_records:
                yield from _value_facts(f"the event {record.event_name}", record.attributes)


# Each takes no argument and yields facts.
QUICK = (python_names, settings, metrics, skip_reasons, rules, dashboards, comparators, variables)
SLOW = (commands, file_commands, python_results, span_attributes, service)
