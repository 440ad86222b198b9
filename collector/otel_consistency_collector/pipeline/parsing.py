"""Takes from a sampled call all that the store needs, so that the parsed request can be freed."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .. import providers
from ..model import Api, Content, Decision, Fidelity, Request, Skip, Upstream
from ..model.ids import normalize_id
from ..store.tables import messages
from ..store.tables.steps import Step
from .history import History, hash64

# The expected cost to replay a request, from its service, its size in bytes and its reply's length in tokens.
CostEstimator = Callable[[str, Request, int, int], int]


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


@dataclass(frozen=True, slots=True)
class CallParser:
    """Parses the calls of one batch, reusing the work on each run's previous step."""

    allowed_fields: tuple[str, ...]
    estimate_cost: CostEstimator
    splitter: messages.RequestSplitter = field(default_factory=messages.RequestSplitter)
    _latest: dict[int, ParsedCall] = field(default_factory=dict)  # By run.

    def parse(self, step: Step, content: Content | Skip) -> ParsedCall | Skip:
        if isinstance(content, Skip):
            return content
        request = content.request
        unsafe = providers.check(request, self.allowed_fields)
        earlier = None if unsafe else providers.unvouched_reply(request, self.allowed_fields)
        # A request that will never be sent is not stored: it may hold a hosted tool's credentials.
        parts = [] if unsafe else self.splitter.split(request, step.run)
        cost = (
            0
            if unsafe
            else self.estimate_cost(step.service, request, sum(map(len, parts)), step.output_tokens)
        )
        history = self._history(content, parts, self._latest.get(step.run))
        found = self._latest[step.run] = ParsedCall(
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
            cost=cost,
        )
        return found

    def _history(self, content: Content, parts: list[bytes], before: ParsedCall | None) -> History:
        """Hash the conversation. A step mostly repeats the one before it, and adds a few messages."""
        if before and before.api is content.request.api:
            known = len(before.parts)
            if 0 < known < len(parts) and parts[:known] == before.parts:
                return before.history.extended(content, len(parts) - known)
        return History.of(content)
