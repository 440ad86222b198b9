"""Checks that the runs of one task are repeats of each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ....model.recorded import Run
from ....reports.terminal import counted, printable
from ..damaged_names import damaged_name


def doubtful_repeats(runs: Sequence[Run], guessed_encoding: bool) -> Iterator[str]:
    """Notices about runs that Pass^k takes for repeats of one task, and that may be something else."""
    models: dict[tuple[str, ...], set[str]] = defaultdict(set)
    first: dict[tuple[str, ...], Run] = {}
    copies = 0
    for run in runs:
        if run.facts.task_id and run.facts.outcome is not None:
            task = run.service, run.agent, run.facts.task_id
            # A run may use several models, but its repeats start on the same one.
            models[task].update(step.request.model for step in run.steps[:1] if step.request)
            earlier = first.setdefault((*task, run.id), run)
            copies += earlier is not run and earlier == run
    if mixed := sum(len(each) > 1 for each in models.values()):
        yield f"Pass^k pools the runs of several models for {counted(mixed, 'task')}. Analyze each apart."
    if found := damaged_name(Counter(run.facts.task_id for run in runs), guessed_encoding):
        damaged, sound = (repr(printable(name, 60)) for name in found)
        yield f"Pass^k takes {damaged} for a task of its own. If it is {sound} with a bad byte, correct it."
    if copies:
        yield f"Pass^k counts {counted(copies, 'run')} with the id and content of another. Remove any copy."
