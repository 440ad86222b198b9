"""Puts the reliability report together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..model import RunRecord
from . import diagnosis
from .flips import Flips, flip_rate
from .groups import groups
from .measured import measure, model_free_range, run_weights
from .replayed import FromReplays
from .report import AtK, Group, Method, PassHat, Reliability, SiteCost, Summary
from .runs import Runs
from .uncertainty import Estimate

_NO_OUTCOMES = "No run has an outcome yet."
_NO_REPEATS = "No task has been run twice. Give runs a task id."


def reliability(
    runs: Sequence[RunRecord], ks: Sequence[int] = (2, 3, 5), *, target: float = 0.9, planned: bool = False
) -> Reliability:
    """Every figure for one agent's runs.

    `target` is the share of runs that should succeed. `planned` says that each task's number of runs was
    fixed in advance, as in an evaluation, and did not depend on how they went.
    """
    table = Runs.of(runs)
    figures = _Figures(table, ks, planned)
    whole = figures.summary
    steps = whole.steps_per_run
    return Reliability(
        runs=whole.runs,
        tasks=whole.tasks,
        steps_per_run=steps,
        mean_at_k=whole.mean_at_k,
        flip_rate=whole.flip_rate,
        by_k=whole.by_k,
        successes=int(table.won.sum()),
        replayed_runs=int(table.replayed.sum()),
        site_costs=figures.site_costs(),
        groups=tuple(
            Group(by, name, _Figures(table.only(members), ks, planned, with_same_decisions=False).summary)
            for by, name, members in groups(table)
        ),
        compounding=diagnosis.compounding(whole.mean_at_k, steps, target) if steps else None,
        recovery=diagnosis.recovery(table),
        failures=diagnosis.failures(table),
        auroc=diagnosis.auroc(table),
        withheld=figures.withheld(),
    )


def summary(runs: Sequence[RunRecord], ks: Sequence[int] = (2, 3, 5), *, planned: bool = False) -> Summary:
    """Mean@k, Pass^k and the flip rate alone, for comparing one subset of runs with another."""
    return _Figures(Runs.of(runs), ks, planned).summary


def site_costs(runs: Sequence[RunRecord], k: int, most: int) -> tuple[SiteCost, ...] | None:
    """The costliest sites alone. None where there is no estimated Pass^k."""
    table = Runs.of(runs)
    measured = measure(table, max(k, 3), planned=False)
    if 1 not in measured:
        return None
    replayed = FromReplays(table, run_weights(table, planned=False), measured)
    return replayed.site_costs(k, most) if replayed.estimated(k) else None


class _Figures:
    def __init__(
        self, runs: Runs, ks: Sequence[int], planned: bool, with_same_decisions: bool = True
    ) -> None:
        self._runs, self._with_same_decisions = runs, with_same_decisions
        # Pass^3 checks the estimate, whichever ks are asked for.
        self._measured = measure(runs, max((*ks, 3)), planned=planned)
        once = self._measured.get(1)
        self._replayed = once and FromReplays(runs, run_weights(runs, planned=planned), self._measured)
        lengths = runs.steps[runs.steps > 0]  # A run may be known by its outcome alone.
        self.summary = Summary(
            runs=len(runs),
            tasks=runs.tasks,
            steps_per_run=float(lengths.mean()) if len(lengths) else None,
            mean_at_k=once.mean.figure(once.tasks) if once else None,
            flip_rate=flip_rate(runs),
            by_k=tuple(_falling(map(self._at, sorted(set(ks))))),
        )

    def site_costs(self) -> tuple[SiteCost, ...]:
        ks = [at.k for at in self.summary.by_k if at.by(Method.ESTIMATED)]
        return self._replayed.site_costs(ks[-1]) if self._replayed and ks else ()

    def withheld(self) -> dict[str, str]:
        if not self._replayed:
            return {method.value: _NO_OUTCOMES for method in Method}
        reasons = {
            Method.MEASURED: "" if 2 in self._measured else _NO_REPEATS,
            Method.ESTIMATED: self._replayed.why_no_estimate,
            Method.STRICT: self._replayed.why_no_strict,
        }
        return {method.value: reason for method, reason in reasons.items() if reason}

    def _measured_below(self, k: int) -> list[float]:
        """Pass^k falls with k, so an estimate must not stand above what the same tasks gave at a lower k."""
        every_task = self._measured[1].tasks
        lower = (found for j, found in self._measured.items() if j < k and found.tasks == every_task)
        return [found.all_pass.value for found in lower if found.all_pass]

    def _at(self, k: int) -> AtK:
        bounds, measured, methods = model_free_range(self._measured, k), self._measured.get(k), []
        if measured and measured.all_pass:
            methods.append(_pass_hat(Method.MEASURED, measured.all_pass, measured.mean, measured.tasks))
        if k > 1 and bounds and (replayed := self._replayed):
            mean = self._measured[1].mean
            if estimate := replayed.estimated(k):
                value = min(max(estimate.value, bounds.low), bounds.high, *self._measured_below(k))
                estimate = replace(estimate, value=value)
                methods.append(_pass_hat(Method.ESTIMATED, estimate, mean, replayed.tasks))
            if strict := replayed.strict(k):
                methods.append(_pass_hat(Method.STRICT, strict, mean, replayed.tasks))
        same_decisions = None
        if k > 1 and self._with_same_decisions:
            flips = Flips.of(self._runs, self._runs.weight, k)
            if same := flips.no_flip():
                same_decisions = same.figure(self._runs.tasks_with(flips.weight > 0))
        pass_at_k = measured.any_pass.figure(measured.tasks) if measured and measured.any_pass else None
        return AtK(k, tuple(methods), pass_at_k, bounds, same_decisions)


def _falling(by_k: Iterable[AtK]) -> Iterator[AtK]:
    """An estimate is less sure at a larger k, and yet its interval must not reach higher."""
    ceiling = 1.0
    for at in by_k:
        methods = list(at.methods)
        for place, found in enumerate(methods):
            if found.method is Method.ESTIMATED:
                figure = found.pass_hat_k.at_most(min(ceiling, found.mean_at_k.high))
                methods[place], ceiling = replace(found, pass_hat_k=figure), figure.high
        yield replace(at, methods=tuple(methods))


def _pass_hat(method: Method, all_pass: Estimate, mean: Estimate, tasks: int) -> PassHat:
    return PassHat(
        method,
        pass_hat_k=all_pass.figure(tasks),
        mean_at_k=mean.figure(tasks),
        gap=(mean - all_pass).figure(tasks),
        normalised=(all_pass / mean).figure(tasks) if mean.value > 0 else None,
    )
