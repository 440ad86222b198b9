"""CPU time for one reliability report on a full window of simulated runs."""

import time
from dataclasses import replace

import numpy as np
from pass_k_worlds import WORLDS, draw

from otel_consistency_collector.estimate import reliability


def main() -> None:
    rng = np.random.default_rng(0)
    sample = draw(WORLDS["harm at one site"], 40_000, rng)
    reruns = sample.reruns(rng, 10_000)
    for every in (100, 10, 1):
        first_runs = [
            replace(run, rate=1 / every, scored=() if index % every else run.scored)
            for index, run in enumerate(sample.first_runs)
        ]
        runs = [
            replace(run, tier=f"tier-{rng.integers(3)}", scenario=f"scenario-{int(run.task_id[5:]) % 7}")
            for run in first_runs + reruns
        ]
        seconds = []
        for _ in range(3):
            started = time.process_time()
            reliability(runs, (1, 2, 3, 4, 5))
            seconds.append(time.process_time() - started)
        print(f"{len(runs):,} runs, 1 in {every} first runs replayed: {np.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
