import json
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector.model import Api, Request
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.tables import messages, steps
from tests.support import spans
from tests.support.pipeline import Pipeline, chat

TEXT = st.text() | st.sampled_from(["a\x00b", "half \ud83e an emoji"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
FIELDS = st.sampled_from(["messages", "input", "tools", "system", "instructions", "model", "seed"])


@pytest.mark.slow
@given(st.sampled_from(Api), st.dictionaries(FIELDS, JSON))
def test_any_request_comes_back_as_it_was_and_in_its_order(api, body):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(open_store(Settings(data_dir=Path(folder)))) as store,
        store.write() as tx,
    ):
        [parts] = messages.store(tx, [(1, messages.RequestSplitter().split(Request(api, body), 1))])
        assert json.dumps(messages.load(tx, api, parts).body) == json.dumps(body)


ALIKE = st.sampled_from([1, 1.0, True, 12, "1", [1], [1, 1], {"a": 1, "b": 2}, {"b": 2, "a": 1}, "\ud83e"])


@given(st.lists(st.lists(ALIKE, max_size=3), max_size=6))
def test_a_request_is_cut_the_same_whatever_came_before_it_in_its_run(histories):
    splitter = messages.RequestSplitter()
    for history in histories:
        request = Request(Api.CHAT, {"messages": history})
        assert splitter.split(request, 1) == messages.RequestSplitter().split(request, 1)


def test_nul_and_half_an_emoji_survive_on_each_engine(store):
    pipeline, odd = Pipeline(store), "a\x00b \ud83e"
    body = {"model": odd, "messages": [{"role": "user", "content": odd}]}
    made = spans.step({**body, "model": "m"}, spans.reply(odd), run_id="a\x00b", site="a\x00b")
    pipeline.send(made, spans.span({"openinference.span.kind": "LLM", "input.value": json.dumps(body)}))
    pipeline.close_runs()
    with store.read() as tx:
        first, second = (steps.content(tx, step) for step in pipeline.steps())
    assert first.decision.text == odd and second.request.body == body


def test_each_distinct_message_is_stored_once_and_goes_with_its_last_user(store):
    pipeline = Pipeline(store)
    pipeline.send(*chat("a", 10, run_id="one"))
    shared = pipeline.rows("messages")
    assert shared == 1 + 1 + 10 + 9  # The outline, the system prompt, the questions and the answers.
    pipeline.send(*chat("a", 4, run_id="two"))
    assert pipeline.rows("messages") == shared
    first = pipeline.runs()[0].id
    with store.write() as tx:
        tx.execute("DELETE FROM steps WHERE run = ?", first)
        messages.delete_unused(tx, [first])
    assert pipeline.rows("messages") == 1 + 1 + 4 + 3
    with store.read() as tx:
        assert all(steps.content(tx, step) for step in pipeline.steps())
