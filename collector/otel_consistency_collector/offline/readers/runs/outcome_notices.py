"""What a user is told about outcomes that the settings asked for, and that no run got."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ....model import OutcomeReport, OutcomeSource
from ....pipeline.outcomes import WHY_LEFT_OUT, Fate
from ....reports.terminal import counted, printable
from ....settings import OutcomeSettings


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
        for fate, cause in WHY_LEFT_OUT.items():
            if count := counts[source, fate]:
                yield f"Left out {counted(count, 'value')} of {printable(name)!r}: {cause.format(source)}"
    # Most root spans that match no run are simply not an agent's.
    if settings.outcome_from_root_span and not any(
        counts[source, Fate.MATCHED] for source in (OutcomeSource.ROOT_SPAN, OutcomeSource.RUN_SPAN)
    ):
        yield "No root span belongs to a single run, so --outcome-from-root-span changed nothing."
