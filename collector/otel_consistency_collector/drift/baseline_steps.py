"""The steps that a confirmation replays, with the answers that they had before the suspicion.

They are chosen without regard to their scores. Unsteady ones would look steadier the second time.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ..estimate.change_confirmation import FIRST_LOOK, MOST_STEPS
from ..model import Request
from ..replay.prompt_size import expected_input
from ..store import Transaction
from ..store.queries.drift import ScoredStep, scored_between
from ..store.tables import probes, scores
from ..store.tables.canaries import Check
from ..store.tables.probes import Draw, Probe, Watch
from ..store.tables.scores import SCORES
from .offers import as_probe, identity, request_of

_LOOKED_AT = 300  # Scores on each side of the last calm pass.
_PROBE_ANSWERS = 10  # The latest of a probe's, which stand in for a step's candidates.


@dataclass(frozen=True, slots=True)
class BaselineStep:
    source: Probe  # Its id is 0 unless the watch holds it as a probe.
    request: Request
    before: list[Draw]


def baseline_steps(tx: Transaction, watch: Watch, check: Check, tokens: float) -> Iterator[BaselineStep]:
    """In the order to replay them, each request once. `tokens` is what the confirmation can spend."""
    assert check.suspected is not None
    key = watch.endpoint, watch.model
    calm = scored_between(tx, *key, watch.baseline_since, check.calm_until, newest=True, limit=_LOOKED_AT)
    # These may have had the new model already, which can hide a change but not feign one.
    doubtful = scored_between(tx, *key, check.calm_until, check.suspected, newest=False, limit=_LOOKED_AT)
    random.Random(watch.passes).shuffle(calm)
    if FIRST_LOOK * watch.largest_tokens > tokens / 2:
        calm.sort(key=lambda step: step.cost.bit_length())
    held = {probe.digest: probe for probe in probes.of_watch(tx, watch.id)}
    seen: set[bytes] = set()
    distinct = {step.parts: step for step in reversed([*calm, *doubtful])}
    of_steps = (_of_step(tx, step, held) for step in (*calm, *doubtful) if distinct[step.parts] is step)
    of_probes = (
        _of_probe(tx, probe, check.calm_until) for probe in held.values() if probe.digest not in seen
    )
    for found in chain(of_steps, of_probes):
        if found and found.source.digest not in seen:
            seen.add(found.source.digest)
            yield found
        if len(seen) == MOST_STEPS:
            return


def _of_step(tx: Transaction, step: ScoredStep, held: dict[bytes, Probe]) -> BaselineStep | None:
    score, request = SCORES.get(tx, step.score), request_of(tx, step.id)
    stored = scores.load_candidates(tx, score) if score else None
    if not (score and request and stored):
        return None
    digest = identity(request)
    source = as_probe(step, digest, expected_input(request))
    source.id = held[digest].id if digest in held else 0
    first, *others = (candidate.essence() for candidate in stored[0])
    return BaselineStep(
        source, request, [Draw(score.at, first, score.served_model, score.fingerprint, tuple(others))]
    )


def _of_probe(tx: Transaction, probe: Probe, until: float) -> BaselineStep | None:
    """Probes outlive their steps, and have a baseline soon after a change is accepted."""
    draws = [draw for draw in probes.history(tx, probe.id).draws if draw.at <= until]
    request = probes.request(tx, probe.id)
    if not (draws and request):
        return None
    return BaselineStep(probe, request, draws[-max(_PROBE_ANSWERS // len(draws[-1].answers), 1) :])
