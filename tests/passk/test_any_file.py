import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otel_consistency_collector.model import InputError
from otel_consistency_collector.offline.readers.outcome_table import Layout, read_outcomes

pytestmark = pytest.mark.slow

WORDS = [
    "task",
    "outcome",
    "trial",
    "steps",
    "traj",
    "columns",
    "data",
    "n",
    "PASS",
    "1",
    "0",
    "1e999",
    "Total",
]
words = st.sampled_from([*WORDS, "", "\ud800"])
values = st.recursive(
    words | st.none() | st.booleans() | st.floats() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=12,
)
tables = st.lists(st.sampled_from([*WORDS, *',,,;\t|"\n\n\n\r \x00#'])).map("".join)


@settings(max_examples=300)
@given(values.map(json.dumps) | tables | tables.map("task,outcome\n".__add__))
def test_any_file_gives_runs_or_a_clear_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any-table"
    path.write_text(content)
    with suppress(InputError):
        runs = read_outcomes(path, Layout()).runs
        assert runs and all(run.task_id and run.outcome is not None for run in runs)
