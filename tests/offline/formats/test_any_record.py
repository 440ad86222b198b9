"""No value in any field of any format raises anything but a clear error."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otel_consistency_collector.model import InputError
from otel_consistency_collector.offline.candidate_sets import candidate_set
from otel_consistency_collector.offline.readers.formats import format_of
from otel_consistency_collector.offline.readers.outcome_table import Layout, read_outcomes
from otel_consistency_collector.offline.readers.runs import read_runs
from tests.support.formats import SETTINGS, loaded, saved

MEMBERS, LANGCHAIN = loaded("inspect-eval-members.json"), loaded("langchain.json")
CALL = {"tool_call_id": "c", "function_name": "ls", "arguments": {}}
STEP = {
    "source": "agent",
    "message": "",
    "tool_calls": [CALL],
    "observation": {"results": [{"content": "x"}]},
}
RECORDS = [
    *map(loaded, ["promptfoo", "terminal-bench", "tau2-bench", "swe-agent", "jaeger", "phoenix"]),
    MEMBERS["header.json"] | {"samples": [MEMBERS["samples/cm_epoch_1.json"]]},
    {"messages": loaded("altk-evolve")},
    {"messages": LANGCHAIN["anthropic-dict"], "candidates": LANGCHAIN["responses-dumpd"]},
    {"schema_version": "ATIF-v1.7", "agent": {}, "steps": [{"source": "user", "message": "Hi"}, STEP, STEP]},
    {"batches": loaded("langfuse-sdk")["resourceSpans"]},
    {"request": loaded("gemini-signature"), "response": {"choices": [{"message": {"content": "Hi"}}]}},
]
JUNK = [
    None,
    True,
    -1,
    1e308,
    float("nan"),
    "",
    "x",
    "\ud800",
    [],
    [None],
    [[]],
    ["x"],
    [{}],
    {},
    {"type": []},
]


def places(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def changed(value, path, junk):
    if not path:
        return junk
    copy = value.copy()
    copy[path[0]] = changed(value[path[0]], path[1:], junk)
    return copy


def try_all(record, folder):
    """Traces are only translated: reading their spans is for the tests of ingest."""
    found = format_of(record)
    with suppress(InputError):
        list(found.otlp(record)) if found and found.otlp else read_runs([], [record], SETTINGS)
    with suppress(InputError):
        candidate_set(record, 1)
    with suppress(InputError):
        read_outcomes(saved(folder, record), Layout())


@pytest.mark.slow
@settings(max_examples=200)
@given(
    st.sampled_from([(at, path) for at, each in enumerate(RECORDS) for path in places(each)]),
    st.sampled_from(JUNK),
)
def test_junk_in_any_field(tmp_path_factory, place, junk):
    try_all(changed(RECORDS[place[0]], place[1], junk), tmp_path_factory.getbasetemp())
