"""Runs broken down by length, tier and scenario, into a bounded number of groups."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from .runs import Runs, label
from .uncertainty import Mask

_LENGTHS = {"1-4": 1, "5-9": 5, "10-19": 10, "20-49": 20, "50+": 50}
_MAX_NAMED = 10


def groups(runs: Runs) -> Iterator[tuple[str, str, Mask]]:
    """What each group is broken down by, its name and its runs."""
    yield from _by_length(runs)
    yield from _by_name("tier", [run.tier for run in runs.records])
    yield from _by_name("scenario", [run.scenario for run in runs.records])


def _by_length(runs: Runs) -> Iterator[tuple[str, str, Mask]]:
    # Failures tend to run long. Sorting a task's runs into different groups would part them from its
    # successes and flatter Pass^k, so a task goes where its first run does.
    first = runs.steps[np.flatnonzero(np.diff(runs.task, prepend=-1))]
    band = np.digitize(first, list(_LENGTHS.values()))[runs.task]
    for index, name in enumerate(_LENGTHS, 1):
        if (band == index).any():
            yield "length", name, band == index


def _by_name(by: str, values: list[str]) -> Iterator[tuple[str, str, Mask]]:
    counts = Counter(filter(None, values))
    commonest = sorted(counts, key=lambda value: (-counts[value], value))[:_MAX_NAMED]
    name_of = dict.fromkeys(counts, "other") | {value: label(value) for value in commonest}
    numbers = {name: number for number, name in enumerate(sorted(set(name_of.values())))}
    group = np.array([numbers[name_of[value]] if value else -1 for value in values])
    for name, number in numbers.items():
        yield by, name, group == number
