"""How far each Pass^k method is from the truth in simulated worlds. Errors are in points."""

import argparse
from dataclasses import replace

import numpy as np
from pass_k_worlds import FLAKY_TWIN, WORLDS, World, draw, with_retries

from otel_consistency_collector.estimate import Method, summary

TASKS, REPEATED = 2000, 400


def in_world(world: World, samples: int, reruns: int, one_site: bool, rng: np.random.Generator) -> str:
    rows = []
    for _ in range(samples):
        sample = draw(world, TASKS, rng)
        runs = sample.first_runs
        if one_site:
            runs = [replace(run, scored=tuple(replace(s, site="") for s in run.scored)) for run in runs]
        at, truth = summary(runs + sample.reruns(rng, REPEATED, reruns), [5]).at(5), sample.truth(5)
        estimated, strict = at.by(Method.ESTIMATED), at.by(Method.STRICT)
        assert strict and at.range
        row = [truth, strict.pass_hat_k.value - truth, at.range.low <= truth <= at.range.high, np.nan, np.nan]
        if figure := estimated and estimated.pass_hat_k:
            row[3:] = figure.value - truth, figure.low <= truth <= figure.high
        rows.append(row)
    table = 100 * np.array(rows)
    truth, too_strict, in_range, error, in_interval = np.nanmean(table, axis=0)
    spread, withheld = np.nanstd(table[:, 3]), np.isnan(table[:, 3]).mean()
    return (
        f"{truth:.1f} | {error:+.1f} | {spread:.1f} | {in_interval:.0f}% | {withheld:.0%} | "
        f"{in_range:.0f}% | {too_strict:+.1f}"
    )


def under_retries(samples: int, rng: np.random.Generator) -> None:
    errors: dict[bool, list[list[float]]] = {False: [], True: []}
    for _ in range(samples):
        rates = rng.beta(1.5, 0.5, TASKS)
        runs = with_retries(rates, rng)
        for planned, found in errors.items():
            figures = summary(runs, [1, 2, 3], planned=planned).by_k
            found.append([at.methods[0].pass_hat_k.value - np.mean(rates**at.k) for at in figures])
    for planned, name in ((False, "measured"), (True, "C(c,k)/C(n,k)")):
        print(f"With retries, Pass^1 to Pass^3 by {name}:", (100 * np.mean(errors[planned], axis=0)).round(1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200, help="for each world")
    parser.add_argument("--reruns", type=int, default=1, help=f"further runs of each of {REPEATED} tasks")
    parser.add_argument("--one-site", action="store_true", help="give every step the same site")
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    print("World | True Pass^5 | estimated | Its SD | Interval holds | Withheld | Range holds | strict")
    for name, world in (WORLDS | {"twin of flaky": FLAKY_TWIN}).items():
        print(name, "|", in_world(world, arguments.samples, arguments.reruns, arguments.one_site, rng))
    under_retries(arguments.samples, rng)


if __name__ == "__main__":
    main()
