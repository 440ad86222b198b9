"""What reaches the replayer through the store: the live call's usage, and that a step is being scored."""

import pytest

from tests.support import spans
from tests.support.media import pdf
from tests.support.provider import edited, simulated
from tests.support.service import serving

pytestmark = pytest.mark.slow


def test_a_long_pdf_is_scored_within_its_live_usage_on_flex_and_the_watch_keeps_off_flex(tmp_path):
    part = {"type": "file", "file": {"file_data": f"data:application/pdf;base64,{pdf(400, 2**20)}"}}
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": [part]}]}
    usage = {"prompt_tokens": 9000, "completion_tokens": 5}
    with (
        simulated() as provider,
        serving(
            data_dir=tmp_path,
            replay_url=provider.url,
            replay_flex=True,
            tokens_per_hour=30_000,
            probe_interval=1,
        ) as served,
    ):
        provider.fail(
            edited(lambda reply: reply.update(usage=usage)), when=lambda r: "file_data" in str(r.body)
        )
        served.send(spans.step(body, spans.reply("ok") | {"usage": usage}))
        assert served.finished(1).sum("steps_scored_total") == 1
        served.until(
            lambda now: now.sum("replay_tokens_total") > now.sum("replay_tokens_total", purpose="steps")
        )
    on_flex = [received.body for received in provider.requests if "service_tier" in received.body]
    assert [(sent["service_tier"], sent["n"]) for sent in on_flex] == [("flex", 5)]
