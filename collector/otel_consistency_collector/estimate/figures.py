"""Puts the reliability report together."""

from collections.abc import Sequence

from ..model import RunRecord
from .measured import measure, model_free_range
from .report import AtK, Method, PassHat, Reliability, Summary
from .runs import Runs


def reliability(
    runs: Sequence[RunRecord], ks: Sequence[int] = (2, 3, 5), *, target: float = 0.9, planned: bool = False
) -> Reliability:
    table = Runs.of(runs)
    measured = measure(table, max(ks), planned=planned)
    by_k = []
    for k in ks:
        if (m := measured.get(k)) and m.all_pass:
            n = m.tasks
            found = PassHat(
                Method.MEASURED, m.all_pass.figure(n), m.mean.figure(n), (m.mean - m.all_pass).figure(n), None
            )
            by_k.append(AtK(k, (found,), m.any_pass and m.any_pass.figure(n), model_free_range(measured, k)))
    mean = measured[1].mean.figure(measured[1].tasks) if measured else None
    return Reliability(len(table), table.tasks, mean_at_k=mean, by_k=tuple(by_k))


def summary(runs: Sequence[RunRecord], ks: Sequence[int] = (2, 3, 5), *, planned: bool = False) -> Summary:
    return reliability(runs, ks, planned=planned)
