"""Takes from a sampled call all that the store needs, so that the parsed request can be freed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .. import providers
from ..model import Api, Content, Decision, Fidelity, Request, Skip, Upstream
from ..model.ids import normalize_id
from ..store.tables import messages
from ..store.tables.steps import Step
from .history import History, hash64

# The expected cost to replay a request, from its service, its size in bytes and its reply's length in tokens.
CostEstimator = Callable[[str, Request, int, int], int]

_RUNS_REMEMBERED = 2500  # Up to twice as many, at about a kilobyte each.


@dataclass(slots=True, kw_only=True)
class ParsedCall:
    api: Api
    upstream: Upstream
    model: str
    fidelity: Fidelity
    history: History
    decision: Decision | None
    unsafe: Skip | None
    continues: int | None  # The digest of a response that the provider holds. It is as safe as its request.
    parts: list[bytes]
    input_tokens: int
    cost: int


class _Known(NamedTuple):
    api: Api
    parts: int  # How many.
    digest: int  # Of those.
    history: History


class KnownHistories:
    """Each recent run's latest history, without its text. Batches share it, from any thread."""

    def __init__(self) -> None:
        self._recent: dict[int, _Known] = {}
        self._older: dict[int, _Known] = {}

    def of(self, run: int, content: Content, parts: list[bytes]) -> History:
        """Hash the conversation. A step mostly repeats the one before it, and adds a few messages."""
        api, before = content.request.api, self._recent.get(run) or self._older.get(run)
        added = len(parts) - before.parts if before and before.api is api and before.parts else 0
        if before and added > 0 and hash(tuple(parts[:-added])) == before.digest:
            history = before.history.extended(content, added)
        else:
            history = History.of(content)
        if len(self._recent) >= _RUNS_REMEMBERED:
            self._recent, self._older = {}, self._recent
        self._recent[run] = _Known(api, len(parts), hash(tuple(parts)), history)
        return history


@dataclass(frozen=True, slots=True)
class CallParser:
    """Parses the calls of one batch, reusing the work on each run's previous step."""

    allowed_fields: tuple[str, ...]
    estimate_cost: CostEstimator
    histories: KnownHistories
    splitter: messages.RequestSplitter = field(default_factory=messages.RequestSplitter)

    def parse(self, calls: Sequence[tuple[Step, Content | Skip]]) -> list[ParsedCall | Skip]:
        """Do each kind of work for all before the next, so that its code stays in the processor's caches."""
        read = [(step, content) for step, content in calls if isinstance(content, Content)]
        reasons = [providers.check(content.request, self.allowed_fields) for _, content in read]
        # A request that will never be sent is not stored: it may hold a hosted tool's credentials.
        split = [
            [] if unsafe else self.splitter.split(content.request, step.run)
            for (step, content), unsafe in zip(read, reasons, strict=True)
        ]
        histories = [
            self.histories.of(step.run, content, parts)
            for (step, content), parts in zip(read, split, strict=True)
        ]
        parsed = iter(list(map(self._parsed, read, reasons, split, histories)))
        return [content if isinstance(content, Skip) else next(parsed) for _, content in calls]

    def _parsed(
        self, call: tuple[Step, Content], unsafe: Skip | None, parts: list[bytes], history: History
    ) -> ParsedCall:
        step, content = call
        request, size = content.request, sum(map(len, parts))
        earlier = None if unsafe else providers.unvouched_reply(request, self.allowed_fields)
        return ParsedCall(
            api=request.api,
            upstream=request.upstream,
            model=normalize_id(request.model),
            fidelity=content.fidelity,
            history=history,
            decision=content.decision,
            unsafe=unsafe,
            continues=hash64(earlier) if earlier else None,
            parts=parts,
            input_tokens=request.input_tokens,
            cost=0 if unsafe else self.estimate_cost(step.service, request, size, step.output_tokens),
        )
