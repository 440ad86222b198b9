"""For each threshold, the share of held-out tasks that get their guideline, and that get another's."""

import argparse
import asyncio
from pathlib import Path

import numpy as np
import yaml

from otel_consistency_collector.guidelines.embeddings import Embed, Matcher, by_words
from otel_consistency_collector.guidelines.embeddings_local import LocalEmbeddings
from otel_consistency_collector.guidelines.tasks import Task

TASKS = Path(__file__).with_name("guideline_tasks.yaml")
_SOURCES = 2


async def cosines(embed: Embed) -> tuple[list[float], list[float]]:
    """Of each task with its own guideline, and with each of its agent's others."""
    matcher = Matcher(embed, threshold=0)
    own: list[float] = []
    others: list[float] = []
    for agent in yaml.safe_load(TASKS.read_text()).values():
        texts = {trigger: [Task.of("", task).text for task in tasks] for trigger, tasks in agent.items()}
        for trigger, sources in texts.items():
            for other, tasks in texts.items():
                found = await matcher.similarities(tasks[_SOURCES:], [trigger, *sources[:_SOURCES]])
                (own if other == trigger else others).extend(found.max(axis=1))
    return own, others


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a folder or a Hugging Face name; without it, words are matched")
    model = parser.parse_args().model
    own, others = map(np.array, asyncio.run(cosines(LocalEmbeddings(model) if model else by_words)))
    print(f"threshold  related (of {len(own)})  unrelated (of {len(others)})")
    for threshold in np.arange(0.2, 0.65, 0.05):
        print(f"{threshold:9.2f}  {np.mean(own >= threshold):15.1%}  {np.mean(others >= threshold):18.1%}")


if __name__ == "__main__":
    main()
