"""The recently scored steps that could become probes."""

from collections import defaultdict
from hashlib import sha256

from ..model import Mode, Request
from ..providers.shapes import json_bytes
from ..replay.outgoing import may_use_n
from ..replay.prompt_size import expected_input
from ..store import Transaction
from ..store.queries.drift import ScoredStep, scored_steps
from ..store.tables import steps
from ..store.tables.probes import Probe
from ..store.tables.steps import STEPS
from .choosing import Offer

Key = tuple[str, str]  # Endpoint and model.

_LATEST_SCORES = 5000
_OF_EACH_KIND = 200  # Distinct requests for one watch: near-ties, and others.
_READ_AT_ONCE = 200  # Requests, so that a large store doesn't hold up the first pass.
_IDLE_FIELDS = ("stream", "stream_options", "store", "metadata", "service_tier", "user")


class Offers:
    """Remembers each request's digest, size and use of `n`, so that it is read once."""

    def __init__(self) -> None:
        self._read: dict[int, tuple[bytes, int, bool]] = {}

    def find(self, tx: Transaction, since: float) -> dict[Key, list[Offer]]:
        """Newest first, each request once. Their probes belong to no watch yet."""
        found: dict[Key, dict[bytes, Offer]] = defaultdict(dict)
        kinds: dict[tuple[Key, bool], int] = defaultdict(int)
        known, self._read, reads = self._read, {}, 0
        for scored in scored_steps(tx, since=since, limit=_LATEST_SCORES):
            step, key, near_tie = scored.id, (scored.endpoint, scored.model), scored.stability < 1
            if kinds[key, near_tie] >= _OF_EACH_KIND or (step not in known and reads >= _READ_AT_ONCE):
                continue
            reads += step not in known
            if step not in known and (request := request_of(tx, step)):
                known[step] = identity(request), expected_input(request), may_use_n(request, Mode.FAITHFUL)
            if step not in known:
                continue
            digest, prompt_tokens, uses_n = self._read[step] = known[step]
            earlier = found[key].get(digest)
            # Five equal candidates don't show that a request is steady, but one dissent shows that it is not.
            if earlier is None or (near_tie and not earlier.probe.near_tie):
                probe = as_probe(scored, digest, prompt_tokens)
                found[key][digest] = Offer(probe, scored, uses_n)
                kinds[key, near_tie] += 1
        return {key: list(offers.values()) for key, offers in found.items()}


def as_probe(step: ScoredStep, digest: bytes, prompt_tokens: int) -> Probe:
    return Probe(
        digest=digest,
        step=step.id,
        run=step.run,
        run_name=step.run_name,
        service=step.service,
        agent=step.agent,
        site=step.site,
        captured=step.arrived,
        near_tie=step.stability < 1,
        output_tokens=step.output_tokens,
        cost=prompt_tokens + step.output_tokens,
    )


def request_of(tx: Transaction, step: int) -> Request | None:
    row = STEPS.get(tx, step)
    content = steps.content(tx, row) if row else None
    return content.request if content else None


def identity(request: Request) -> bytes:
    """A digest of what bears on the answer."""
    fields = sorted((name, value) for name, value in request.body.items() if name not in _IDLE_FIELDS)
    encoded = json_bytes([request.api.value, fields])
    return sha256(encoded).digest()[:16]
