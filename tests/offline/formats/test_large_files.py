"""A large document is read piece by piece, and its requests stay packed. Both are made to happen early."""

import json
import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector.files import LongList, UserFile, records, records_of
from otel_consistency_collector.model import Request
from otel_consistency_collector.offline.readers import runs
from otel_consistency_collector.offline.readers.runs.packing import PackedRequest
from tests.support.formats import case, passk, read, saved


def shrink_limits(monkeypatch):
    monkeypatch.setattr(records, "_BLOCK", 100)
    monkeypatch.setattr(records, "_LARGE", 200)
    monkeypatch.setattr(runs, "_SMALL_BYTES", 0)


@pytest.mark.parametrize("name", ["tau2-bench", "inspect-ai", "jaeger", "phoenix", "google-adk", "swe-agent"])
def test_runs_are_the_same(monkeypatch, name):
    whole = read(case(name))
    shrink_limits(monkeypatch)
    large = read(case(name))
    request = large.runs[0].steps[0].request
    assert (type(request), large) == (PackedRequest, whole)
    assert {type(replace(request, input_tokens=1)), type(pickle.loads(pickle.dumps(request)))} == {Request}


@pytest.mark.parametrize("name", ["promptfoo", "terminal-bench", "inspect-ai", "tau2-bench", "plain"])
def test_results_are_the_same(monkeypatch, tmp_path, name):
    plain = {"model": "m", "runs": [{"task": number % 9, "ok": number % 2} for number in range(90)]}
    path = saved(tmp_path, plain) if name == "plain" else case(name)
    whole = passk(path)
    shrink_limits(monkeypatch)
    assert passk(path) == whole


def plain(value):
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return list(map(plain, value)) if isinstance(value, list | LongList) else value


values = st.recursive(
    st.text(max_size=150) | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=15,
)


@pytest.mark.slow
@given(st.lists(values, max_size=4), st.sampled_from([None, 1]), st.floats(0, 0.99))
def test_any_document_reads_as_json_reads_it_and_a_cut_is_told(items, indent, cut):
    document = {"c": "x" * 900, "a": [{"c": "x" * 900, "b": items}, *items], "b": items}
    text = json.dumps(document, indent=indent)
    with pytest.MonkeyPatch.context() as monkeypatch:
        shrink_limits(monkeypatch)
        with UserFile(f"{text}\n{text}".encode()) as file:
            found = [record.value for record in records_of(file, ["a", "a.b"])]
        assert (plain(found), type(found[0]["a"])) == ([document] * 2, LongList)
        with UserFile(text[: 1 + int(len(text) * cut)].encode()) as file:
            assert hasattr(next(records_of(file, ["a", "a.b"])), "cause")
