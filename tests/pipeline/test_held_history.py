"""Steps that continue a response which the provider holds."""

import pytest

from otel_consistency_collector.model import Skip
from tests.support import spans
from tests.support.pipeline import Pipeline

MCP = {"type": "additional_tools", "tools": [{"type": "mcp", "server_label": "shop"}]}
HELD, HOSTED = Skip.SERVER_STATE, Skip.HOSTED_TOOL


def chain(host, opening=()):
    for turn in range(3):
        body = {"model": "gpt-5", "input": [*opening * (turn == 0), {"role": "user", "content": f"{turn}?"}]}
        body |= {"previous_response_id": f"resp_{turn - 1}"} if turn else {}
        reply = {"id": f"resp_{turn}", "output": [{"role": "assistant", "content": f"{turn}."}]}
        at = {"server.address": host}
        yield spans.step(body, reply, api="openai.responses", attributes=at, run_id="r", started=turn + 1)


@pytest.mark.parametrize(
    ("steps", "allowed", "skips"),
    [
        (list(chain("api.openai.com")), (), [""] * 3),
        (list(chain("shop.openai.azure.com")), (), [""] * 3),
        (list(chain("api.openai.com", [MCP])), (), [HOSTED, HELD, HELD]),
        (list(chain("api.openai.com"))[1:], (), [HELD, HELD]),
        (list(chain("llm.internal")), (), ["", HELD, HELD]),
        (list(chain("llm.internal")), ("previous_response_id",), [""] * 3),
    ],
    ids=["OpenAI", "Azure", "unsafe opening", "unseen opening", "another server", "vouched for"],
)
@pytest.mark.parametrize("together", [True, False])
def test_a_chain_is_replayed_where_its_server_and_every_earlier_step_are_safe(
    store, steps, allowed, skips, together
):
    pipeline = Pipeline(store, allowed_fields=allowed)
    for batch in [steps] if together else [[step] for step in steps]:
        pipeline.send(*batch)
    assert [step.skip for step in pipeline.steps()] == skips
