"""The whole loop on a real model, with the tickets of examples/local_model, before and after a guideline.

To fit in minutes of one core, the agent takes two decisions on eight tickets, and answers in one word.
Start llama.cpp first, as docs/guidelines.md says. A guideline that does not pass is approved by
override, to show what shipping it unchecked would have done.
"""

import argparse
import asyncio
import json
import os
import runpy
from pathlib import Path
from typing import Any

from openai import AsyncOpenAI

import otel_consistency
from otel_consistency_collector import guidelines
from otel_consistency_collector.cli import guidelines_text as text
from otel_consistency_collector.estimate import Figure, summary
from otel_consistency_collector.guidelines.retrieval import Retriever
from otel_consistency_collector.guidelines.statistics.trial import RELATIONS
from otel_consistency_collector.guidelines.tasks import Task
from otel_consistency_collector.model import RunRecord
from otel_consistency_collector.reports.terminal import aligned
from otel_consistency_collector.service.components import Components
from otel_consistency_collector.service.processor import Processor, running
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.queries import records
from otel_consistency_collector.store.tables import steps

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "local_model" / "tickets.py"))
TICKETS = EXAMPLE["TICKETS"][:8]
SERVICE, AGENT, K, DECISIONS, TRIES_TO_WRITE = "bicycle-shop", "help-desk", 5, 2, 2


async def solve(client: AsyncOpenAI, ticket: Any) -> RunRecord:
    answers: list[str] = []
    with otel_consistency.run(AGENT, task_id=ticket.id) as run:
        for site in EXAMPLE["SITES"][:DECISIONS]:
            request = EXAMPLE["request_for"](ticket, answers)
            (choice,) = request.pop("response_format")["json_schema"]["schema"]["properties"].values()
            for message in request["messages"]:
                if message["role"] == "assistant":
                    (message["content"],) = json.loads(message["content"]).values()
            grammar = "root ::= " + " | ".join(map(json.dumps, choice["enum"]))
            with otel_consistency.decision(site):
                reply = await client.chat.completions.create(
                    **request, temperature=0.7, extra_body={"grammar": grammar}
                )
            answers.append(reply.choices[0].message.content or "")
        run.outcome(success := tuple(answers) == ticket.answers[:DECISIONS])
    return RunRecord(ticket.id, success)


async def run_agent(processor: Processor, url: str, inject: bool, repeats: int = K) -> list[RunRecord]:
    os.environ["OTEL_SERVICE_NAME"] = SERVICE
    os.environ["OTEL_CONSISTENCY_ENDPOINT"] = f"http://{processor.otlp_http}"
    os.environ["OTEL_CONSISTENCY_GUIDELINES_WAIT"] = "10"  # A late answer would dilute the effect.
    instrumentor = otel_consistency.ConsistencyInstrumentor()
    store, runs = processor.components.store, []
    instrumentor.instrument(inject_guidelines=inject)
    async with AsyncOpenAI(base_url=url, api_key="none") as client:
        for ticket in TICKETS:
            runs += [await solve(client, ticket) for _ in range(repeats)]
            print(
                f"{ticket.id}: {sum(bool(run.outcome) for run in runs[-repeats:])} of {repeats}", flush=True
            )
            # Its replays are far cheaper while the server still has its prompts.
            await asyncio.to_thread(instrumentor.flush)
            while (await store.reading(steps.waiting))[0]:
                await asyncio.sleep(0.5)
    await asyncio.to_thread(instrumentor.uninstrument)
    return runs


async def write_and_verify(components: Components) -> bool:
    """Returns whether a guideline is now approved."""
    for _ in range(TRIES_TO_WRITE):
        plan = await components.generator.plan(most=1)
        print(plan, *map(text.generated, await components.generator.generate(plan)), sep="\n", flush=True)
        for guideline in await components.store.reading(guidelines.listed):
            print(trial := await components.verifier.plan(guideline.id), flush=True)
            await components.verifier.verify(trial)
            await components.store.writing(guidelines.approve, guideline.id, override=True)
            print(text.details(await components.store.reading(guidelines.show, guideline.id)), flush=True)
            return True
    return False


async def relations(components: Components) -> dict[str, str]:
    retriever, tasks = (
        Retriever(components.store, components.matcher, components.settings.guideline_cap),
        [Task.of(t.id, f"Mail: {t.text}") for t in TICKETS],
    )
    return {task.id: (await retriever.retrieve(SERVICE, AGENT, task)).relation for task in tasks}


def figures(runs: list[RunRecord]) -> tuple[str, ...]:
    def shown(figure: Figure | None) -> str:
        return f"{figure.value:.2f} ({figure.low:.2f} to {figure.high:.2f})" if figure else "-"

    found = summary(runs, [K], planned=True)
    pass_hat = found.at(K).headline
    return (
        str(found.tasks),
        str(found.runs),
        shown(found.mean_at_k),
        shown(pass_hat.pass_hat_k if pass_hat else None),
    )


async def experiment(data_dir: Path, url: str) -> None:
    settings = Settings.model_validate(
        dict.fromkeys(("otlp_http", "otlp_grpc", "http"), "127.0.0.1:0")
        | {"data_dir": data_dir, "replay_url": url, "replay_concurrency": 1, "replay_timeout": 900}
        | {"sample_rate": 0.4, "run_idle": 2, "tokens_per_hour": 1e8, "probe_interval": 0}
        | {"output_cap": 250, "guideline_model": EXAMPLE["MODEL"]}
        | {"guideline_steps": 4, "guideline_candidates": 5, "guideline_holdback": 0}
        # The tickets are so alike that, at the default threshold, none is unrelated.
        | {"guideline_embedding_local": "Xenova/all-MiniLM-L6-v2", "guideline_threshold": 0.65}
    )
    async with running(settings) as processor:
        # Runs from an attempt that was interrupted later on are not made again.
        recorded = await processor.components.store.reading(records.of_agent, SERVICE, AGENT, 0)
        before = [run for run in recorded if not run.arm and run.task_id in {t.id for t in TICKETS}]
        if len(before) != K * len(TICKETS):
            before = await run_agent(processor, url, inject=False)
    async with running(settings.model_copy(update={"sample_rate": 1})) as processor:
        await run_agent(processor, url, inject=False, repeats=1)  # So that every ticket has a scored run.
        if not await write_and_verify(processor.components):
            return
    async with running(settings.model_copy(update={"sample_rate": 0})) as processor:
        print(relation_of := await relations(processor.components), flush=True)
        after = await run_agent(processor, url, inject=True)
    rows = [
        (relation, when, *figures([run for run in runs if relation_of[run.task_id] == relation]))
        for relation in RELATIONS
        for when, runs in (("before", before), ("after", after))
    ]
    print(*aligned([("", "", "Tasks", "Runs", f"Mean@{K}", f"Pass^{K}"), *rows]), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path, help="an empty folder for the store")
    parser.add_argument("--url", default="http://127.0.0.1:8080/v1", help="llama.cpp's base URL")
    options = parser.parse_args()
    asyncio.run(experiment(options.data_dir, options.url))


if __name__ == "__main__":
    main()
