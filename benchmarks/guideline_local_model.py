"""The whole loop on a real model: the ticket agent of examples/local_model, before and after guidelines.

Start the model first, with room for the generator's prompt. If no guideline passes, the first is approved
by override, to show what shipping it unchecked would have done.
"""

import argparse
import asyncio
import os
import runpy
import sys
from pathlib import Path

from otel_consistency_collector import guidelines
from otel_consistency_collector.cli import guidelines_text as text
from otel_consistency_collector.estimate import Figure, summary
from otel_consistency_collector.estimate.guideline_trial import RELATIONS
from otel_consistency_collector.guidelines.retrieval import Retriever
from otel_consistency_collector.guidelines.tasks import Task
from otel_consistency_collector.model import RunRecord
from otel_consistency_collector.offline.terminal import aligned
from otel_consistency_collector.runtime import Runtime
from otel_consistency_collector.service import Processor, running
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.steps import WAITING

EXAMPLE = Path(__file__).parents[1] / "examples" / "local_model"
SERVICE, AGENT, K = "bicycle-shop", "help-desk", 5


async def run_agent(processor: Processor, url: str, inject: bool) -> list[RunRecord]:
    environment = {
        **os.environ,
        **{f"OTEL_{signal}_EXPORTER": "none" for signal in ("TRACES", "METRICS", "LOGS")},
        "OTEL_SERVICE_NAME": SERVICE,
        "OTEL_CONSISTENCY_ENDPOINT": f"http://{processor.otlp_http}",
        "OTEL_CONSISTENCY_INJECT_GUIDELINES": str(inject),
        "OTEL_CONSISTENCY_GUIDELINES_WAIT": "10",  # A late answer would dilute the effect.
    }
    launcher = Path(sys.executable).with_name("opentelemetry-instrument")
    command = (launcher, sys.executable, EXAMPLE / "agent.py", f"--url={url}", f"--repeats={K}")
    agent = await asyncio.create_subprocess_exec(*command, env=environment, stdout=asyncio.subprocess.PIPE)
    lines = [line.split() for line in (await agent.communicate())[0].decode().splitlines()]
    return [RunRecord(task, result == "pass") for task, result, *_ in lines if result in ("pass", "FAIL")]


async def write_and_verify(runtime: Runtime, most: int) -> bool:
    """Returns whether a guideline is now approved."""
    while await runtime.store.reading(lambda tx: tx.value(f"SELECT count(*) FROM steps WHERE {WAITING}")):
        await asyncio.sleep(1)
    plan = await guidelines.plan_generation(runtime, most=most)
    print(plan, *map(text.generated, await guidelines.generate(runtime, plan)), sep="\n", flush=True)
    written, passed = await runtime.store.reading(guidelines.listed), []
    for guideline in written:
        trial = await guidelines.plan_verification(runtime, guideline.id)
        if (await guidelines.verify(runtime, trial)).verdict is guidelines.Verdict.PASSED:
            passed.append(guideline)
        print(
            trial,
            text.details(await runtime.store.reading(guidelines.show, guideline.id)),
            sep="\n",
            flush=True,
        )
    for guideline in passed or written[:1]:
        await runtime.store.writing(guidelines.approve, guideline.id, override=not passed)
        print(f"Approved guideline {guideline.id}{'' if passed else ' by override'}.", flush=True)
    return bool(written)


async def relations(runtime: Runtime) -> dict[str, str]:
    retriever, tickets = Retriever(runtime), runpy.run_path(str(EXAMPLE / "tickets.py"))["TICKETS"]
    return {
        t.id: (await retriever.retrieve(SERVICE, AGENT, Task.of(t.id, f"Mail: {t.text}"))).relation
        for t in tickets
    }


def figures(runs: list[RunRecord]) -> tuple[str, ...]:
    def shown(figure: Figure | None) -> str:
        return f"{figure.value:.2f} ({figure.low:.2f} to {figure.high:.2f})" if figure else "-"

    found = summary(runs, [K], planned=True)
    pass_hat = found.at(K).headline
    return str(found.tasks), str(found.runs), shown(found.mean_at_k), shown(pass_hat and pass_hat.pass_hat_k)


async def experiment(options: argparse.Namespace) -> None:
    settings = Settings.model_validate(
        dict.fromkeys(("otlp_http", "otlp_grpc", "http"), "127.0.0.1:0")
        | {
            "data_dir": options.data_dir,
            "replay_url": options.url,
            "replay_concurrency": 1,
            "replay_timeout": 900,
        }
        | {"sample_rate": 0.4, "run_idle": 60, "tokens_per_hour": 1e8, "probe_interval": 0, "output_cap": 300}
        | {"guideline_model": "agent-model", "guideline_embedding_local": options.embeddings}
        | {"guideline_threshold": 0.7}  # The tickets are so alike that, by default, none is unrelated.
        | {
            "guideline_steps": options.steps,
            "guideline_candidates": options.candidates,
            "guideline_holdback": 0,
        }
    )
    async with running(settings) as processor:
        before = await run_agent(processor, options.url, inject=False)
        print("Before:", *figures(before), flush=True)
        if not await write_and_verify(processor.runtime, options.guidelines):
            return
    async with running(settings.model_copy(update={"sample_rate": 0})) as processor:
        relation_of = await relations(processor.runtime)
        after = await run_agent(processor, options.url, inject=True)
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
    parser.add_argument("--embeddings", default="Xenova/all-MiniLM-L6-v2")
    parser.add_argument("--guidelines", type=int, default=2, help="how many to ask for")
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--candidates", type=int, default=10)
    asyncio.run(experiment(parser.parse_args()))


if __name__ == "__main__":
    main()
