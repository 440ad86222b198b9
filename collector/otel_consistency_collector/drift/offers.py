"""The recently scored steps that could become probes."""

from collections import defaultdict
from hashlib import sha256

from ..model import Request
from ..providers.shapes import json_bytes
from ..replay.prompt_size import BYTES_PER_TOKEN
from ..store import Transaction
from ..store.queries.drift import scored_steps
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
    """Remembers each request's digest and size, so that it is read once."""

    def __init__(self) -> None:
        self._read: dict[int, tuple[bytes, int]] = {}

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
                known[step] = identity(request)
            if step not in known:
                continue
            digest, size = self._read[step] = known[step]
            earlier = found[key].get(digest)
            # Five equal candidates don't show that a request is steady, but one dissent shows that it is not.
            if earlier is None or (near_tie and not earlier.probe.near_tie):
                probe = Probe(
                    digest=digest,
                    step=step,
                    run=scored.run,
                    run_name=scored.run_name,
                    service=scored.service,
                    agent=scored.agent,
                    site=scored.site,
                    captured=scored.arrived,
                    near_tie=near_tie,
                    output_tokens=scored.output_tokens,
                    cost=size // BYTES_PER_TOKEN + scored.output_tokens + 1,
                )
                found[key][digest] = Offer(probe, scattered=scored.stability == 0)
                kinds[key, near_tie] += 1
        return {key: list(offers.values()) for key, offers in found.items()}


def request_of(tx: Transaction, step: int) -> Request | None:
    row = STEPS.get(tx, step)
    content = steps.content(tx, row) if row else None
    return content.request if content else None


def identity(request: Request) -> tuple[bytes, int]:
    """A digest of what bears on the answer, and its size in bytes."""
    fields = sorted((name, value) for name, value in request.body.items() if name not in _IDLE_FIELDS)
    encoded = json_bytes([request.api.value, fields])
    return sha256(encoded).digest()[:16], len(encoded)
