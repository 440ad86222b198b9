"""How many steps `serve` scores for a dollar on Anthropic's API, by the bill of a simulated provider.

python -m benchmarks.replay_cost [CHECKOUT OF AN EARLIER RELEASE]
"""

import argparse
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Decision, Json, Usage
from tests.support import spans
from tests.support.prompt_cache import ClaudeCache, prompts_billed, tokens_of
from tests.support.provider import always, simulated
from tests.support.service import serving

MODEL = "claude-sonnet-4-5"
INPUT_PRICE, OUTPUT_PRICE = 3e-6, 15e-6  # Dollars for a token.
RUNS, STEPS_IN_A_RUN = 10, 6
PROMPT_TOKENS, TURN_TOKENS = 5_500, 300  # On average; and what each step adds to its run's history.
LATENCY = 0.2
WORDS = "the order parcel refund customer ticket was is not may must policy within days of and to a"


class Traffic(NamedTuple):
    name: str
    shares_prompt: bool  # A run's steps have one system prompt and a growing history. No two runs share any.
    reply_tokens: int


class Result(NamedTuple):
    steps_a_dollar: float
    prompts_a_step: float  # The input's price, in prompts at the full price.
    charged: float  # What `serve` says that it spent, as a share of the bill.


TRAFFIC = (
    Traffic("Nothing shared", False, 50),
    Traffic("Nothing shared", False, 100),
    Traffic("Nothing shared", False, 300),
    Traffic("Runs of six steps", True, 50),
    Traffic("Runs of six steps", True, 100),
    Traffic("Runs of six steps", True, 300),
)


def prose(chance: random.Random, tokens: int) -> str:
    return " ".join(chance.choices(WORDS.split(), k=2 * tokens))[: 4 * tokens - 4]


def run_of(traffic: Traffic, chance: random.Random) -> Iterator[Json]:
    system_tokens = PROMPT_TOKENS - TURN_TOKENS * STEPS_IN_A_RUN // 2 - 50
    system, history = prose(chance, system_tokens), []
    for _ in range(STEPS_IN_A_RUN):
        history.append({"role": "user", "content": prose(chance, TURN_TOKENS // 2)})
        own = system if traffic.shares_prompt else prose(chance, system_tokens)
        yield {"model": MODEL, "max_tokens": 1024, "system": own, "messages": list(history)}
        history.append({"role": "assistant", "content": prose(chance, TURN_TOKENS // 2)})


def measure(traffic: Traffic, checkout: Path) -> Result:
    chance, cache = random.Random(0), ClaudeCache(LATENCY)
    answer = Decision(prose(chance, traffic.reply_tokens))
    runs = [list(run_of(traffic, chance)) for _ in range(RUNS)]
    environment = {"PYTHONPATH": os.pathsep.join(map(str, (checkout, checkout / "collector")))}
    with (
        simulated(always(answer)) as provider,
        tempfile.TemporaryDirectory() as folder,
        serving(
            environment,
            data_dir=folder,
            endpoints=[{"name": "claude", "kind": "anthropic", "url": provider.origin}],
            sample_rate=1,
        ) as served,
    ):
        provider.fail(cache)
        for number, run in enumerate(runs):
            served.send(*(_span(body, answer, f"run-{number}") for body in run))
        steps = RUNS * STEPS_IN_A_RUN
        metrics = served.finished(steps, seconds=300)
    assert metrics.sum("steps_scored_total") == steps
    input_tokens = prompts_billed(cache.billed)
    bill = input_tokens * INPUT_PRICE + cache.billed.output_tokens * OUTPUT_PRICE
    prompts = sum(tokens_of(body) for run in runs for body in run)
    assert abs(prompts / steps - PROMPT_TOKENS) < 50
    return Result(steps / bill, input_tokens / prompts, metrics.sum("replay_cost_total") / bill)


def _span(body: Json, answer: Decision, run_id: str) -> object:
    response = providers.SPECS[Api.MESSAGES].simulate(
        MODEL, [answer], Usage(tokens_of(body), len(answer.text) // 4)
    )
    return spans.step(body, response, api=Api.MESSAGES, run_id=run_id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", nargs="?", type=Path, help="a checkout to compare with")
    earlier = parser.parse_args().earlier
    for traffic in TRAFFIC:
        now = measure(traffic, Path(__file__).parents[1])
        line = (
            f"{traffic.name}, replies of {traffic.reply_tokens} tokens: "
            f"{now.steps_a_dollar:.1f} steps a dollar, "
            f"{now.prompts_a_step:.2f} prompts a step, {now.charged:.1%} of the bill counted"
        )
        if earlier:
            before = measure(traffic, earlier.resolve()).steps_a_dollar
            line += f"; earlier {before:.1f}, so {now.steps_a_dollar / before:.2f} times as many"
        print(line, flush=True)


if __name__ == "__main__":
    main()
