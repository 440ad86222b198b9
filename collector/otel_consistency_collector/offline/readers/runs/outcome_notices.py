"""What a user is told about outcomes that the settings asked for, and that no run got."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ....model import OutcomeReport, OutcomeSource
from ....pipeline.outcomes import Fate
from ....reports.terminal import counted, printable
from ....settings import OutcomeSettings

_CAUSES = {
    Fate.UNREADABLE: "neither a success nor a failure. Check --outcome-{}-pass; a score needs it.",
    Fate.UNMATCHED: "no run with a model call has the trace, run, conversation or response id.",
    Fate.AMBIGUOUS: "the trace or conversation holds several runs of one agent. Add the run's id.",
}


def outcome_notices(
    settings: OutcomeSettings, reports: Sequence[OutcomeReport], fates: Sequence[Fate]
) -> Iterator[str]:
    counts = Counter(zip((report.source for report in reports), fates, strict=True))
    for source, name in (
        (OutcomeSource.EVALUATION, settings.outcome_evaluation),
        (OutcomeSource.ATTRIBUTE, settings.outcome_attribute),
    ):
        if not name:
            continue
        if not any(counts[source, fate] for fate in Fate):
            yield f"No {source} is named {printable(name)!r}. Check --outcome-{source}."
        for fate, cause in _CAUSES.items():
            if count := counts[source, fate]:
                yield f"Left out {counted(count, 'value')} of {printable(name)!r}: {cause.format(source)}"
    # Most root spans that match no run are simply not an agent's.
    if settings.outcome_from_root_span and not any(
        counts[source, Fate.MATCHED] for source in (OutcomeSource.ROOT_SPAN, OutcomeSource.RUN_SPAN)
    ):
        yield "No root span belongs to a single run, so --outcome-from-root-span changed nothing."
