"""Steps that continue a response which the provider holds."""

import pytest

from otel_consistency_collector.ingest import Reader
from otel_consistency_collector.model import Content, Skip
from otel_consistency_collector.pipeline.recorded import group_runs
from otel_consistency_collector.settings import IngestSettings
from tests.support import spans

MCP = {"type": "additional_tools", "tools": [{"type": "mcp", "server_label": "shop"}]}
HELD, HOSTED = Skip.SERVER_STATE, Skip.HOSTED_TOOL


def chain(host, opening=()):
    for turn in range(3):
        body = {"model": "gpt-5", "input": [*opening * (turn == 0), {"role": "user", "content": f"{turn}?"}]}
        body |= {"previous_response_id": f"resp_{turn - 1}"} if turn else {}
        reply = {"id": f"resp_{turn}", "output": [{"role": "assistant", "content": f"{turn}."}]}
        at = {"server.address": host}
        yield spans.step(body, reply, api="openai.responses", attributes=at, run_id="r", started=turn + 1)


def skips(batches, allowed=()):
    reader = Reader(IngestSettings())
    (run,) = group_runs((reader.traces(spans.export(batch)) for batch in batches), reader, allowed)
    return [None if isinstance(step.content, Content) else step.content for step in run.steps]


@pytest.mark.parametrize("host", ["api.openai.com", "shop.openai.azure.com"])
def test_a_chain_of_safe_steps_at_openai_is_replayed(host):
    steps = list(chain(host))
    assert skips([steps]) == skips([step] for step in steps) == [None] * 3


def test_a_chain_is_not_replayed_after_a_step_that_was_unsafe_or_not_seen():
    assert skips([list(chain("api.openai.com", [MCP]))]) == [HOSTED, HELD, HELD]
    assert skips([list(chain("api.openai.com"))[1:]]) == [HELD, HELD]


def test_elsewhere_the_user_must_vouch_for_the_server():
    steps = list(chain("llm.internal"))
    assert skips([steps]) == [None, HELD, HELD]
    assert skips([steps], ("previous_response_id",)) == [None] * 3
