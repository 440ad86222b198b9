"""Pass^5 of a real model without guidelines, with worked examples, with advice, and with a placebo.

The agent sends each mail of guideline_mail.yaml to one of four desks, at temperature 0.7. The real service
records and scores its runs, writes the guidelines and verifies them. Then every task is run afresh in
every arm, with the guideline that retrieval gives it, whatever the verdict. An unrelated task, which
would get none, is given the closest one, to show what a false match does.

Start llama.cpp first, as docs/benchmarks/guidelines.md says. Recording, measuring and verifying go on
where they were interrupted.
"""

import argparse
import asyncio
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from math import comb
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from openai import AsyncOpenAI, OpenAI

import otel_consistency
from otel_consistency_collector import guidelines
from otel_consistency_collector.cli import guidelines_text as text
from otel_consistency_collector.estimate import summary
from otel_consistency_collector.guidelines.prompt import placebo_text, prompt_text
from otel_consistency_collector.guidelines.tasks import Task, keys_of, source_tasks
from otel_consistency_collector.model import RunRecord
from otel_consistency_collector.reports.terminal import aligned
from otel_consistency_collector.service.components import Components, open_components
from otel_consistency_collector.service.processor import running
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.queries import records
from otel_consistency_collector.store.tables import guidelines as stored
from otel_consistency_collector.store.tables import steps
from otel_consistency_collector.store.tables.guidelines import Wording

SERVICE, AGENT, MODEL = "bicycle-shop", "help-desk", "agent-model"
K, RECORDED_RUNS, MEASURED_RUNS = 5, 3, 20
SYSTEM = (
    "You route mail for a bicycle shop. Answer with one word, the desk that should get the mail: "
    "billing (payments, prices, invoices), shipping (parcels and what is in them), "
    "repairs (faults of a bicycle) or accounts (logins, emails, personal data)."
)
DESKS = yaml.safe_load(Path(__file__).with_name("guideline_mail.yaml").read_text())
KINDS = ("examples", "advice")
ARMS = ("none", "examples", "placebo", "advice")
RELATIONS = ("source", "similar", "unrelated")


@dataclass(frozen=True)
class Mail:
    id: str
    text: str
    desk: str


MAILS = [
    Mail(f"{topic}-{number}", mail, desk)
    for desk, topics in DESKS.items()
    for topic, mails in topics.items()
    for number, mail in enumerate(mails, 1)
]


def request_for(mail: Mail, added: str = "") -> dict[str, Any]:
    system = f"{SYSTEM}\n\n{added}".strip()
    return {
        "model": MODEL,
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": mail.text}],
        "temperature": 0.7,
        "extra_body": {"grammar": "root ::= " + " | ".join(map(json.dumps, DESKS))},
    }


def settings_for(folder: Path, url: str, kind: str = "examples") -> Settings:
    return Settings.model_validate(
        dict.fromkeys(("otlp_http", "otlp_grpc", "http"), "127.0.0.1:0")
        | {"data_dir": folder / kind, "replay_url": url, "replay_concurrency": 1, "replay_timeout": 900}
        | {"sample_rate": 1, "run_idle": 1, "tokens_per_hour": 1e8, "probe_interval": 0, "output_cap": 250}
        | {"guideline_embedding_local": "Xenova/all-MiniLM-L6-v2"}
        | ({"guideline_model": MODEL} if kind == "advice" else {"guideline_examples": True})
    )


def instrument(endpoint: str) -> None:
    os.environ |= {"OTEL_SERVICE_NAME": SERVICE, "OTEL_CONSISTENCY_ENDPOINT": endpoint}
    otel_consistency.ConsistencyInstrumentor().instrument()


def solve(url: str, mail: Mail) -> None:
    with OpenAI(base_url=url, api_key="none") as client:
        for _ in range(RECORDED_RUNS):
            with otel_consistency.run(AGENT, task_id=mail.id) as run:
                reply = client.chat.completions.create(**request_for(mail), max_tokens=16)
                run.outcome(reply.choices[0].message.content == mail.desk)
    otel_consistency.ConsistencyInstrumentor().flush()


async def record(folder: Path, url: str) -> None:
    """The agent has a process of its own, where the instrumentor does not see the service's replays."""
    async with running(settings_for(folder, url)) as processor:
        store, endpoint = processor.components.store, f"http://{processor.otlp_http}"
        done = {run.task_id for run in await store.reading(records.of_agent, SERVICE, AGENT, 0)}
        with ProcessPoolExecutor(1, get_context("spawn"), instrument, (endpoint,)) as agent:
            for mail in (mail for mail in MAILS if mail.id not in done):
                await asyncio.wrap_future(agent.submit(solve, url, mail))
                # Its replays are far cheaper while the server still has its prompt.
                while (await store.reading(steps.waiting))[0]:
                    await asyncio.sleep(0.2)
                print(mail.id, flush=True)
    # Each kind of guideline is written in a store of its own, since the other would cover its steps.
    shutil.copytree(folder / "examples", folder / "advice", dirs_exist_ok=True)


async def write(folder: Path, url: str, kind: str) -> None:
    async with open_components(settings_for(folder, url, kind)) as components:
        print(plan := await components.generator.plan(), flush=True)
        print(*map(text.generated, await components.generator.generate(plan)), sep="\n", flush=True)


async def verify(folder: Path, url: str, kind: str) -> None:
    async with open_components(settings_for(folder, url, kind)) as components:
        for guideline in await components.store.reading(guidelines.listed):
            if not guideline.verdict:
                print(plan := await components.verifier.plan(guideline.id), flush=True)
                print(text.report(await components.verifier.verify(plan)), flush=True)


async def matches(components: Components) -> dict[str, tuple[str, Wording]]:
    """For each mail, the closest guideline and how it is related, by the rule of retrieval."""
    listed = await components.store.reading(guidelines.listed)
    sources = await components.store.reading(stored.sources, [one.id for one in listed])
    tasks, ranked = [Task.of(mail.id, mail.text) for mail in MAILS], defaultdict(list)
    for one in listed:
        own = source_tasks(one, sources[one.id])
        cosines = await components.matcher.similarities([task.text for task in tasks], keys_of(one, own))
        for task, row in zip(tasks, cosines, strict=True):
            ranked[task.id].append((any(map(task.is_same, own)), row.max(), one.id, one.wording))
    found = {}
    for mail in MAILS if listed else ():
        is_source, cosine, _, wording = max(ranked[mail.id])
        relation = "similar" if cosine >= components.matcher.threshold else "unrelated"
        # A mail that a guideline quotes as a contrast has its answer in the prompt too.
        found[mail.id] = "source" if is_source or mail.text in wording.content else relation, wording
    return found


async def matched(folder: Path, url: str, arm: str) -> dict[str, tuple[str, Wording]]:
    async with open_components(
        settings_for(folder, url, "advice" if arm == "advice" else "examples")
    ) as opened:
        return await matches(opened)


async def measure(folder: Path, url: str, arm: str) -> None:
    """A run is one choice. Its first token tells the desk, and each choice of a call is drawn by itself."""
    path, added = folder / f"{arm}.json", dict.fromkeys((mail.id for mail in MAILS), "")
    if arm != "none":
        frame = placebo_text if arm == "placebo" else lambda wording: prompt_text([wording])
        added = {id: frame(wording) for id, (_, wording) in (await matched(folder, url, arm)).items()}
    answers = json.loads(path.read_text()) if path.exists() else {}
    waiting = [mail for mail in MAILS if mail.id in added and mail.id not in answers]
    async with AsyncOpenAI(base_url=url, api_key="none") as client:
        for mail in sorted(waiting, key=lambda mail: added[mail.id]):  # For the prompt cache.
            ask = partial(
                client.chat.completions.create, **request_for(mail, added[mail.id]), max_tokens=1, n=K
            )
            choices = [choice for _ in range(MEASURED_RUNS // K) for choice in (await ask()).choices]
            answers[mail.id] = [choice.message.content for choice in choices]
            path.write_text(json.dumps(answers))


def outcomes(folder: Path, arm: str, mails: Sequence[Mail]) -> dict[str, list[bool]]:
    answers = json.loads((folder / f"{arm}.json").read_text())
    return {
        mail.id: [bool(said) and mail.desk.startswith(said) for said in answers[mail.id]] for mail in mails
    }


def pass_hat(runs: dict[str, list[bool]]) -> str:
    found = summary([RunRecord(id, won) for id, own in runs.items() for won in own], [K], planned=True)
    figure = found.at(K).headline.pass_hat_k
    return f"{figure.value:.2f} ({figure.low:.2f} to {figure.high:.2f})"


def change(before: dict[str, list[bool]], after: dict[str, list[bool]], k: int = K) -> str:
    """The mean change in a task's Pass^k, with a 95% bootstrap interval over the tasks."""
    gains = [(comb(sum(after[id]), k) - comb(sum(before[id]), k)) / comb(MEASURED_RUNS, k) for id in before]
    means = np.random.default_rng(0).choice(gains, (10_000, len(gains))).mean(axis=1)
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(np.mean(gains), *np.quantile(means, [0.025, 0.975]))


async def report(folder: Path, url: str) -> None:
    rows = [("", "", "Tasks", f"Pass^{K} before", "after", "Change", f"Change in Mean@{K}")]
    for control, arm in (*(("none", arm) for arm in ARMS[1:]), ("placebo", "examples")):
        found = await matched(folder, url, arm)
        for relation in RELATIONS:
            if mails := [mail for mail in MAILS if mail.id in found and found[mail.id][0] == relation]:
                both = [outcomes(folder, name, mails) for name in (control, arm)]
                figures = *map(pass_hat, both), change(*both), change(*both, k=1)
                rows.append((f"{control} to {arm}", relation, str(len(mails)), *figures))
    print(*aligned(rows), sep="\n")


STAGES = {
    "record": record,
    **{f"write-{kind}": partial(write, kind=kind) for kind in KINDS},
    **{f"measure-{arm}": partial(measure, arm=arm) for arm in ARMS},
    "report": report,
    **{f"verify-{kind}": partial(verify, kind=kind) for kind in KINDS},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the stores and the answers")
    parser.add_argument("--stage", action="append", choices=STAGES, help="only these; all by default")
    parser.add_argument("--url", default="http://127.0.0.1:8080/v1", help="llama.cpp's base URL")
    options = parser.parse_args()
    for stage in options.stage or STAGES:
        print(f"-- {stage}", flush=True)
        asyncio.run(STAGES[stage](options.folder, options.url))


if __name__ == "__main__":
    main()
