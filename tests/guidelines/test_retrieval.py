import json
from contextlib import asynccontextmanager
from dataclasses import replace

import aiohttp
import numpy as np
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from benchmarks.guideline_retrieval import cosines
from otel_consistency_collector import guidelines
from otel_consistency_collector.guidelines.embeddings import MODEL_THRESHOLD, WORDS_THRESHOLD, by_words
from otel_consistency_collector.guidelines.embeddings_local import LocalEmbeddings
from otel_consistency_collector.guidelines.tasks import Task
from otel_consistency_collector.model import InputError
from otel_consistency_collector.store.tables import guidelines as stored
from otel_consistency_collector.store.tables.guidelines import Guideline, Source, Wording
from tests.support import needs
from tests.support.service import Metrics

BROKEN = "My kettle arrived broken and I want a refund."
REFUND = Guideline(Wording("Refund it.", trigger="Damaged goods"), "shop", "support")


def approved(tx, guideline=REFUND, text=BROKEN):
    id, task = stored.add(tx, guideline).id, Task.of("t-1", text)
    stored.add_sources(
        tx,
        [
            Source(
                guideline=id,
                step=1,
                run=1,
                site="start",
                task_id=task.id,
                task_digest=task.digest,
                task=task.text,
            )
        ],
    )
    return guidelines.approve(tx, id, override=True)


async def ask(processor, task=BROKEN, *, status=200, headers=None, body=None, **fields):
    asked = {"service": "shop", "agent": "support", "run_id": "r", "task": task} | fields
    url, headers = (
        f"http://{processor.otlp_http}/v1/guidelines",
        {"content-type": "application/json", **(headers or {})},
    )
    async with aiohttp.request("POST", url, data=body or json.dumps(asked), headers=headers) as response:
        assert response.status == status
        return await response.json() if status == 200 else None


async def scrape(processor):
    async with aiohttp.request("GET", f"http://{processor.http}/metrics") as response:
        return Metrics(await response.text())


async def test_only_related_approved_guidelines_of_the_agent_are_given(served, store_options):
    async with served(traffic=False, guideline_holdback=0, **store_options) as processor:
        store = processor.components.store
        id = (await store.writing(approved)).id
        await store.writing(stored.add, replace(REFUND, wording=Wording("Not reviewed.", trigger=BROKEN)))
        text = "Guidelines from earlier runs:\n- Refund it. (Applies: Damaged goods)"
        assert await ask(processor) == {"text": text, "ids": [id], "arm": "guided", "relation": "same"}
        assert (await ask(processor, "Hello", task_id="t-1"))["relation"] == "same"
        assert (await ask(processor, task_id="t-2"))["relation"] == "similar"
        assert (await ask(processor, "These goods are damaged"))["relation"] == "similar"
        nothing = {"text": "", "ids": [], "arm": "guided", "relation": "unrelated"}
        assert await ask(processor, "Reset my password \ud83d\x00") == nothing
        assert await ask(processor, agent="sales\x00") == await ask(processor, service="bank") == nothing

        # A source that was merged in after the approval does not widen it.
        await store.writing(
            stored.add_sources,
            [
                Source(
                    guideline=id,
                    step=2,
                    run=2,
                    site="start",
                    task_id="t-9",
                    task_digest="d",
                    task="Reset my password",
                )
            ],
        )
        assert await ask(processor, "Reset my password") == nothing
        await store.writing(guidelines.retire, id)
        assert await ask(processor) == nothing

        metrics = await scrape(processor)
        assert metrics.sum("guideline_retrievals_total", result="injected") == 4
        assert metrics.sum("guideline_retrievals_total", result="nothing_related") == 5
        assert metrics.sum("guidelines", status="retired") == metrics.sum("guidelines", status="pending") == 1


async def test_the_cap_keeps_the_closest_in_a_fixed_order(served):
    async with served(traffic=False, guideline_holdback=0, guideline_cap=2) as processor:
        for n, text in enumerate(
            ["A broken kettle and a refund", "A broken lamp and a refund", BROKEN + "!"]
        ):
            await processor.components.store.writing(approved, Guideline(Wording(f"Advice {n}")), text)
        assert (await ask(processor))["ids"] == [1, 3]


async def test_a_run_that_is_held_back_gets_the_relation_and_no_text(served):
    async with served(traffic=False, guideline_holdback=1) as processor:
        await processor.components.store.writing(approved)
        assert await ask(processor) == {"text": "", "ids": [], "arm": "held_back", "relation": "same"}
        assert (await scrape(processor)).sum("guideline_retrievals_total", result="held_back") == 1


async def test_the_route_needs_the_token_and_refuses_bad_input(served):
    async with served(traffic=False, ingest_token="a-long-secret-token") as processor:
        await ask(processor, status=401)
        headers = {"authorization": "Bearer a-long-secret-token"}
        for body in ("[]", "{", "{}", '{"run_id": 1}', "[" * 9000):
            await ask(processor, status=400, headers=headers, body=body)
        await ask(processor, "x" * 70_000, status=413, headers=headers)
        await ask(processor, headers=headers)


@asynccontextmanager
async def embedding_endpoint(seen, broken=False, rate_limited=False):
    async def embed(request):
        texts = (await request.json())["input"]
        seen.extend(texts)
        if rate_limited:
            return web.json_response({}, status=429, headers={"retry-after": "60"})
        vectors = [[3.0, 0.0] if "kettle" in text or "teapot" in text else [0.0, 2.0] for text in texts]
        data = [{"index": n, "embedding": "x" if broken else vector} for n, vector in enumerate(vectors)]
        return web.json_response({"data": data[::-1], "usage": {"prompt_tokens": 2 * len(texts)}})

    app = web.Application()
    app.router.add_post("/v1/embeddings", embed)
    async with TestServer(app, host="127.0.0.1") as server:
        yield {"replay_url": str(server.make_url("/v1")), "guideline_embedding_model": "e", "traffic": False}


async def test_embeddings_from_an_endpoint_are_masked_paid_for_and_remembered(served):
    seen = []
    async with embedding_endpoint(seen) as options, served(**options) as processor:
        await processor.components.store.writing(approved)
        for _ in range(2):
            assert (await ask(processor, "A teapot, order 4411"))["relation"] == "similar"
        assert seen == ["A teapot, order [id]", BROKEN, "Damaged goods"]
        assert (await scrape(processor)).sum("replay_tokens_total", model="e", purpose="guidelines") == 6


@pytest.mark.parametrize(("broken", "tokens_per_hour"), [(True, 1e6), (False, 0)])
async def test_without_embeddings_a_run_is_counted_and_joins_no_arm(served, broken, tokens_per_hour):
    seen = []
    async with (
        embedding_endpoint(seen, broken) as options,
        served(**options, tokens_per_hour=tokens_per_hour) as processor,
    ):
        await processor.components.store.writing(approved)
        await ask(processor, status=503)
        assert bool(seen) == broken
        assert (await scrape(processor)).sum("guideline_retrievals_total", result="failed") == 1


async def test_embeddings_keep_the_pause_that_their_endpoint_asked_for(served):
    seen = []
    async with embedding_endpoint(seen, rate_limited=True) as options, served(**options) as processor:
        await processor.components.store.writing(approved)
        await ask(processor, status=503)
        first_request = list(seen)
        await ask(processor, status=503)
        assert first_request and seen == first_request


async def test_the_default_threshold_for_words_seldom_gives_the_wrong_guideline():
    own, others = map(np.array, await cosines(by_words))
    assert np.mean(own >= WORDS_THRESHOLD) >= 0.4
    assert np.mean(others >= WORDS_THRESHOLD) <= 0.03


@pytest.mark.slow
async def test_a_local_model_finds_more():
    pytest.importorskip("onnxruntime")
    found = needs.module("huggingface_hub").try_to_load_from_cache(
        "Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"
    )
    if not isinstance(found, str):
        pytest.skip("needs Xenova/all-MiniLM-L6-v2 in the Hugging Face cache")
    own, others = map(np.array, await cosines(LocalEmbeddings(found.removesuffix("onnx/model.onnx"))))
    assert np.mean(own >= MODEL_THRESHOLD) >= 0.6
    assert np.mean(others >= MODEL_THRESHOLD) <= 0.03


async def test_a_folder_without_a_model_names_the_fix(tmp_path):
    with pytest.raises(InputError, match=r"tokenizer\.json|otel-consistency\[embeddings]"):
        await LocalEmbeddings(str(tmp_path))(["text"])
