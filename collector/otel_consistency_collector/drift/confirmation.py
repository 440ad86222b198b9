"""A confirmation: scored steps are replayed again, until they show a change or there is no sign of one."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import providers
from ..compare import Comparer
from ..estimate import change_confirmation, change_summary
from ..estimate.change_confirmation import ENOUGH, FIRST_LOOK, Tally
from ..replay import Replayed, is_cool
from ..store.tables.changes import Change, ChangedProbe
from ..store.tables.probes import Draw
from .answers import Sorted, Sorter
from .baseline_steps import BaselineStep
from .findings import changed_probe, note_on
from .watch_replayer import WatchReplayer, each_of

_AT_A_TIME = 8  # A batch takes this part of the tokens left, so that costly steps are weighed one by one.
_FEWEST_FOR_RATES = 5  # Steps. The flip rate of fewer says nothing of the agent.


@dataclass(slots=True)
class _Replayed:
    step: BaselineStep
    sorter: Sorter
    shares_batches: bool  # Its candidates may have flipped together, so that it proves nothing alone.
    after: list[Draw] = field(default_factory=list)
    answers: Sorted = field(init=False)
    tally: Tally = field(init=False)

    def sort(self) -> None:
        before, after = (
            [a for draw in draws for a in draw.answers] for draws in (self.step.before, self.after)
        )
        self.answers = self.sorter.sort(before + after)
        self.tally = Tally.of(*self.sides(self.answers.classes))

    def sides(self, labels: list[int]) -> tuple[list[int], list[int]]:
        before = sum(len(draw.answers) for draw in self.step.before)
        return labels[:before], labels[before:]


class Confirmation:
    def __init__(self, replayer: WatchReplayer, comparer: Comparer, *, k: int, threshold: float) -> None:
        self._replayer, self._comparer, self._k, self._threshold = replayer, comparer, k, threshold
        self._replayed: list[_Replayed] = []

    @property
    def tallies(self) -> list[Tally]:
        return [each.tally for each in self._replayed]

    @property
    def confirms(self) -> bool:
        switched = [each for each in self._replayed if each.tally.switched]
        enough = len(switched) > 1 or any(not each.shares_batches for each in switched)
        return enough and change_confirmation.log_evidence(self.tallies) >= self._threshold

    async def run(self, steps: Sequence[BaselineStep]) -> None:
        left = list(steps)
        while left and not self._replayer.ran_out:
            affordable = int(await self._replayer.available() / _AT_A_TIME / left[0].source.cost)
            count = min(max(affordable, 1), FIRST_LOOK - len(self._replayed) % FIRST_LOOK)
            await each_of(left[:count], self._replay)
            del left[:count]
            if change_confirmation.has_seen_enough(self.tallies) or self.confirms:
                return

    def describe(self, change: Change) -> list[ChangedProbe]:
        """Fill in the change's figures, and compare each step."""
        # Later requests were sent because of what the first one gave, so they would bias a flip rate.
        periods = [
            (before, after[: len(each.after[0].answers)])
            for each in self._replayed
            for before, after in [each.sides(each.answers.decisions)]
        ]
        periods = periods if len(periods) >= _FEWEST_FOR_RATES else []
        change.flip_before = change_summary.mean_flip_rate([before for before, _ in periods])
        change.flip_after = change_summary.mean_flip_rate([after for _, after in periods])
        change.raised_flips = change_summary.raised_flips(periods)
        change.note = note_on(
            [draw for each in self._replayed for draw in each.step.before],
            [draw for each in self._replayed for draw in each.after],
        )
        return [
            changed_probe(
                each.step.source, each.answers, *each.sides(each.answers.classes), moved=each.tally.switched
            )
            for each in self._replayed
        ]

    async def _replay(self, step: BaselineStep) -> None:
        source, request, replayer = step.source, step.request, self._replayer
        choices = change_confirmation.choices(
            source.cost - source.output_tokens, source.output_tokens, self._k
        )
        sorter = Sorter(self._comparer, "", providers.tools(request), {})
        this = _Replayed(step, sorter, shares_batches=replayer.honours_n(request) and is_cool(request))
        has_plenty = await replayer.available() > 3 * ENOUGH * source.cost
        while not this.after or (this.tally.may_have_switched and not this.tally.switched):
            # Several requests at once share the prompt cache, but only one at a time can use the last tokens.
            k = this.tally.after if this.after and has_plenty else 1
            k = choices if choices > 1 and replayer.honours_n(request) else min(k, self._k)
            result = await replayer.replay(source.service, request, k=k, output_tokens=source.output_tokens)
            if not isinstance(result, Replayed):
                break
            this.after.append(replayer.draw_of(result))
            await asyncio.to_thread(this.sort)
        if this.after:
            self._replayed.append(this)
