"""What the watch of each model can see, by the steps that the running one has, or else by the samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..drift.funding import funding_of, note_sight
from ..settings import Settings
from ..store.tables.probes import Watch
from .allowance import Allowance
from .step_costs import Watched

_MOST_WATCHES = 5


def expected(
    settings: Settings, allowance: Allowance, watched: Sequence[Watched], running: Sequence[Watch]
) -> Iterator[tuple[Watched, Watch]]:
    for each in watched[:_MOST_WATCHES]:
        known = next((watch for watch in running if watch.model == each.model and watch.steps), None)
        watch = replace(known) if known else _unseen(each)
        # A free model under a limit in money has no limit at all.
        capacity = min(allowance.watch_share * allowance.times(each.request) * each.request.tokens, 1e12)
        # Anew, since the budget may have changed. Steps to take probes from will come.
        funding = funding_of(watch, None, settings, capacity, len(watched))
        note_sight(watch, funding, steps=funding.steps)
        yield each, watch


def _unseen(watched: Watched) -> Watch:
    return Watch(
        endpoint="",
        model=watched.model,
        prompt_tokens=watched.typical.input_tokens,
        output_tokens=watched.typical.output_tokens,
        honours_n=watched.honours_n,
    )
