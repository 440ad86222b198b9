"""From the probes' answers to a verdict, flip rates and the record of a change. No I/O."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import median_low

from ..estimate import change, change_rise, change_summary, change_surprise
from ..estimate.change import BASELINE, EXTRA, PASSES_A_DAY, USABLE, Assessment
from ..estimate.change_summary import mean_flip_rate
from ..estimate.change_surprise import LONGEST_WINDOW
from ..estimate.uncertainty import Ints
from ..model import Request
from ..store.tables.changes import Answer, Change, ChangedProbe, pack_answers
from ..store.tables.probes import Draw, Probe
from .answers import Sorted, Sorter
from .canaries import Move

_SURPRISING = 100  # The evidence from learning probes that calls for a confirmation.

Passes = list[list[int]]  # A probe's answers, by pass. Those of extra passes come last.


@dataclass(slots=True)
class Track:
    """A probe during one pass."""

    probe: Probe
    request: Request
    history: list[Draw]
    sorter: Sorter
    extras: list[Draw] = field(default_factory=list)


class _Answers:
    """A probe's answers, sorted."""

    def __init__(self, track: Track) -> None:
        self.track, self.draws = track, track.history + track.extras
        self.sorted = track.sorter.sort([answer for draw in self.draws for answer in draw.answers])
        self.classes, self.decisions = (
            self._by_pass(self.sorted.classes),
            self._by_pass(self.sorted.decisions),
        )
        self.scheduled = len(track.history)

    def _by_pass(self, labels: list[int]) -> Passes:
        remaining = iter(labels)
        return [list(islice(remaining, 1 + len(draw.others))) for draw in self.draws]


@dataclass(frozen=True, slots=True)
class _Sides:
    """A probe's passes on each side of a change."""

    answers: _Answers
    before: slice
    after: slice

    def of(self, passes: Passes) -> tuple[list[int], list[int]]:
        return _flat(passes[self.before]), _flat(passes[self.after])


class Findings:
    """Making one compares answers, so it belongs in a thread."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        # Those still learning are sorted too, or all their comparisons would fall in one pass.
        self._every = [_Answers(track) for track in tracks]
        self._usable = [answers for answers in self._every if answers.scheduled >= USABLE]

    def assess(self) -> Assessment:
        """Whether some probes have switched or shifted."""
        return change.assess(*self._matrices()) if self._usable else Assessment()

    def assess_rise(self) -> Assessment:
        if not self._usable:
            return Assessment()
        times = sorted({draw.at for each in self._every for draw in each.track.history}, reverse=True)
        age = {at: passes for passes, at in enumerate(times)}
        scheduled = [each.classes[: each.scheduled] for each in self._usable]
        return change_rise.assess(
            change.aligned([[*map(len, passes)] for passes in scheduled], fill=0),
            change.aligned([*map(change_rise.unusual_counts, scheduled)], fill=0),
            change.aligned([[age[draw.at] for draw in each.track.history] for each in self._usable], fill=0),
        )

    def surprise(self) -> Move | None:
        """A move of the probes that are too new to show a change themselves. They stand in for canaries."""
        new = [each for each in self._every if 1 < each.scheduled <= USABLE + LONGEST_WINDOW]
        evidence, window = change_surprise.strongest(
            lambda window: [change_surprise.answers_factor(e.classes[: e.scheduled], window) for e in new],
            max((each.scheduled - 1 for each in new), default=0),
        )
        if evidence < _SURPRISING:
            return None
        histories = [each.track.history for each in new if each.scheduled > window]
        return Move(
            *(median_low(history[-back].at for history in histories) for back in (window + 1, window))
        )

    def flip_rates(self, open_change: Change | None) -> tuple[float | None, float | None]:
        """Of the baseline and of recent passes. Mixing the sides of a switch would look like flips."""
        if open_change:
            recent = [
                side.answers.decisions[side.after][-PASSES_A_DAY:] for side in self._sides(open_change.began)
            ]
            enough = any(len(passes) >= EXTRA for passes in recent)
            return open_change.flip_before, mean_flip_rate(
                [*map(_flat, recent)]
            ) if enough else open_change.flip_after
        periods = [change_summary.standing_periods(each.decisions[: each.scheduled]) for each in self._usable]
        return mean_flip_rate([_flat(first) for first, _ in periods]), mean_flip_rate(
            [_flat(last) for _, last in periods]
        )

    def began(self) -> float:
        passes = change_summary.onset(*self._matrices())
        return median_low(each.track.history[-passes].at for each in self._usable if each.scheduled >= passes)

    def describe(self, event: Change) -> list[ChangedProbe]:
        """Fill in the event's figures, and compare each probe. Empty where there is nothing better to say."""
        sides = self._sides(event.began)
        longest = max((len(side.answers.draws[side.after]) for side in sides), default=0)
        if not sides or (event.id and not EXTRA <= longest <= PASSES_A_DAY):
            return []
        periods = [side.of(side.answers.decisions) for side in sides]
        event.flip_before = mean_flip_rate([before for before, _ in periods])
        event.flip_after = mean_flip_rate([after for _, after in periods])
        event.raised_flips = change_summary.raised_flips(periods)
        event.note = note_on(
            [draw for side in sides for draw in side.answers.draws[side.before]],
            [draw for side in sides for draw in side.answers.draws[side.after]],
        )
        return [_compared(side) for side in sides]

    def _matrices(self) -> tuple[Ints, Ints]:
        """Of the first choices alone, since those of one request may flip together."""
        scheduled = [_firsts(each.classes[: each.scheduled]) for each in self._usable]
        extras = [_firsts(each.classes[each.scheduled :]) for each in self._usable]
        return change.aligned(scheduled), change.aligned(extras, EXTRA)

    def _sides(self, began: float) -> list[_Sides]:
        found = []
        for answers in self._usable:
            first, end = sum(draw.at < began for draw in answers.track.history), len(answers.draws)
            # The change may have come in the middle of its first pass, which is then on neither side.
            after = slice(first + 1 if end - first > 2 else first, end)
            if 2 <= first < end:
                found.append(_Sides(answers, slice(min(first, BASELINE)), after))
        return found


def changed_probe(
    probe: Probe, answers: Sorted, before: list[int], after: list[int], *, moved: bool
) -> ChangedProbe:
    earlier, later = (Counter(answers.examples[number] for number in each) for each in (before, after))
    counted = [Answer(example, earlier[example], later[example]) for example in earlier + later]
    counted.sort(key=lambda answer: (-answer.before, -answer.after))
    return ChangedProbe(
        probe=probe.id or -probe.step,
        step=probe.step,
        run=probe.run,
        run_name=probe.run_name,
        service=probe.service,
        agent=probe.agent,
        site=probe.site,
        captured=probe.captured,
        moved=moved,
        answers=pack_answers(counted),
    )


def note_on(before: Sequence[Draw], after: Sequence[Draw]) -> str:
    """Several fingerprints are in use at once, so only one that the baseline never saw is news."""
    notes = []
    for name in ("served_model", "fingerprint"):
        old = Counter(value for draw in before if (value := getattr(draw, name)))
        new = Counter(value for draw in after if (value := getattr(draw, name)))
        if old and new and (commonest := max(new, key=new.__getitem__)) not in old:
            notes.append(f"The {name.replace('_', ' ')} went from {old.most_common(1)[0][0]} to {commonest}.")
    return " ".join(notes)


def _compared(side: _Sides) -> ChangedProbe:
    answers = side.answers
    moved = change_summary.moved(_firsts(answers.classes[side.before]), _firsts(answers.classes[side.after]))
    return changed_probe(answers.track.probe, answers.sorted, *side.of(answers.classes), moved=moved)


def _flat(passes: Sequence[list[int]]) -> list[int]:
    return list(chain.from_iterable(passes))


def _firsts(passes: Passes) -> list[int]:
    return [answers[0] for answers in passes]
