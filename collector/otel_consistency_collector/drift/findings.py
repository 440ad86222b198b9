"""From the probes' answers to a verdict, flip rates and the record of a change. No I/O."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_low

from ..estimate import change, change_summary
from ..estimate.change import BASELINE, EXTRA, PASSES_A_DAY, USABLE, Assessment
from ..estimate.change_summary import mean_flip_rate
from ..estimate.uncertainty import Ints
from ..model import Request
from ..store.tables.changes import Answer, Change, ChangedProbe, pack_answers
from ..store.tables.probes import Draw, Probe
from .answers import Sorted, Sorter


@dataclass(slots=True)
class Track:
    """A probe during one pass."""

    probe: Probe
    request: Request
    history: list[Draw]
    sorter: Sorter
    extras: list[Draw] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Sides:
    """The positions of a probe's answers on each side of a change."""

    track: Track
    answers: Sorted
    before: range
    after: range

    def of(self, labels: Sequence[int]) -> tuple[list[int], list[int]]:
        return [labels[at] for at in self.before], [labels[at] for at in self.after]


class Findings:
    """Of the probes whose baseline is usable. Making one compares answers, so it belongs in a thread."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        # Those still learning are sorted too, or all their comparisons would fall in one pass.
        every = [(t, t.sorter.sort([draw.decision for draw in t.history + t.extras])) for t in tracks]
        self._probes = [(track, answers) for track, answers in every if len(track.history) >= USABLE]

    def assess(self) -> Assessment:
        return change.assess(*self._matrices()) if self._probes else Assessment()

    def flip_rates(self, open_change: Change | None) -> tuple[float | None, float | None]:
        """Of the baseline and of recent passes. Mixing the sides of a switch would look like flips."""
        if open_change:
            recent = [
                side.of(side.answers.decisions)[1][-PASSES_A_DAY:] for side in self._sides(open_change.began)
            ]
            enough = any(len(answers) >= EXTRA for answers in recent)
            return open_change.flip_before, mean_flip_rate(recent) if enough else open_change.flip_after
        periods = [
            change_summary.standing_periods(answers.decisions[: len(track.history)])
            for track, answers in self._probes
        ]
        return mean_flip_rate([first for first, _ in periods]), mean_flip_rate([last for _, last in periods])

    def began(self) -> float:
        passes = change_summary.onset(*self._matrices())
        return median_low(
            track.history[-passes].at for track, _ in self._probes if len(track.history) >= passes
        )

    def describe(self, event: Change) -> list[ChangedProbe]:
        """Fill in the event's figures, and compare each probe. Empty where there is nothing better to say."""
        sides = self._sides(event.began)
        longest = max((len(side.after) for side in sides), default=0)
        if not sides or (event.id and not EXTRA <= longest <= PASSES_A_DAY):
            return []
        periods = [side.of(side.answers.decisions) for side in sides]
        event.flip_before = mean_flip_rate([before for before, _ in periods])
        event.flip_after = mean_flip_rate([after for _, after in periods])
        event.raised_flips = change_summary.raised_flips(periods)
        event.note = _note(sides)
        return [_compared(side) for side in sides]

    def _matrices(self) -> tuple[Ints, Ints]:
        scheduled = [answers.classes[: len(track.history)] for track, answers in self._probes]
        extras = [answers.classes[len(track.history) :] for track, answers in self._probes]
        return change.aligned(scheduled), change.aligned(extras, EXTRA)

    def _sides(self, began: float) -> list[_Sides]:
        found = []
        for track, answers in self._probes:
            first, end = sum(draw.at < began for draw in track.history), len(answers.classes)
            # The change may have come in the middle of its first pass, which is then on neither side.
            after = range(first + 1 if end - first > 2 else first, end)
            if first >= 2 and after:
                found.append(_Sides(track, answers, range(min(first, BASELINE)), after))
        return found


def _compared(side: _Sides) -> ChangedProbe:
    before, after = side.of(side.answers.classes)
    earlier, later = (Counter(side.answers.examples[number] for number in each) for each in (before, after))
    answers = [Answer(example, earlier[example], later[example]) for example in earlier + later]
    answers.sort(key=lambda answer: (-answer.before, -answer.after))
    probe = side.track.probe
    return ChangedProbe(
        probe=probe.id,
        step=probe.step,
        run=probe.run,
        run_name=probe.run_name,
        service=probe.service,
        agent=probe.agent,
        site=probe.site,
        captured=probe.captured,
        moved=change_summary.moved(before, after),
        answers=pack_answers(answers),
    )


def _note(sides: Sequence[_Sides]) -> str:
    """Several fingerprints are in use at once, so only one that the baseline never saw is news."""
    before = [side.track.history[at] for side in sides for at in side.before]
    after = [draw for side in sides for draw in (side.track.history + side.track.extras)[side.after.start :]]
    notes = []
    for name in ("served_model", "fingerprint"):
        old = Counter(value for draw in before if (value := getattr(draw, name)))
        new = Counter(value for draw in after if (value := getattr(draw, name)))
        if old and new and (commonest := max(new, key=new.__getitem__)) not in old:
            notes.append(f"The {name.replace('_', ' ')} went from {old.most_common(1)[0][0]} to {commonest}.")
    return " ".join(notes)
