"""ALTK-Evolve's side of analyze_speed.py. It runs in the peer's own interpreter.

It reads a trajectory from each line of stdin, and answers with the seconds taken and the steps scored.
"""

import json
import sys
import time
from importlib import import_module
from importlib.resources import files

import yaml

ANALYZER = "altk_evolve.llm.guidelines.consistency_analyzer"


def main() -> None:
    to_steps = import_module("altk_evolve.llm.guidelines.consistency_guidelines").transform_trajectory_to_IR
    resample = import_module(f"{ANALYZER}.resampling").resample_trajectory
    analyze = import_module(f"{ANALYZER}.consistency_analysis").analyze_consistency
    config = yaml.safe_load(files(ANALYZER).joinpath("agent_config.yaml").read_text())
    for line in sys.stdin:
        trajectory = json.loads(line)
        started = time.perf_counter()
        # What its generate_consistency_guidelines does, up to the score card.
        sampled = resample(
            to_steps(trajectory), config["max_samples"], trajectory["model"], custom_llm_provider="openai"
        )
        card, _ = analyze(sampled, config)
        print(json.dumps([time.perf_counter() - started, len(card["steps"])]), flush=True)


if __name__ == "__main__":
    main()
