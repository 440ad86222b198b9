"""All that the store needs of a sampled call, taken while the parsed request is fresh, so that it can go."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .. import providers
from ..model import Api, Content, Decision, Fidelity, Request, Skip
from ..model.ids import normalize_id
from ..store.tables import messages
from ..store.tables.steps import Step
from .history import History

# Expected tokens to replay a request, from its service, its size in bytes and its reply's length in tokens.
Price = Callable[[str, Request, int, int], int]


@dataclass(slots=True)
class Extract:
    api: Api
    model: str
    fidelity: Fidelity
    history: History
    decision: Decision | None
    unsafe: Skip | None
    parts: list[bytes]
    cost: int


@dataclass(frozen=True, slots=True)
class Extractor:
    allowed_fields: tuple[str, ...]
    price: Price
    cutter: messages.RequestSplitter = field(default_factory=messages.RequestSplitter)
    _latest: dict[int, Extract] = field(default_factory=dict)  # By run.

    def extract(self, step: Step, content: Content | Skip) -> Extract | Skip:
        if isinstance(content, Skip):
            return content
        request = content.request
        unsafe = providers.check(request, self.allowed_fields)
        # A request that will never be sent is not stored: it may hold a hosted tool's credentials.
        parts = [] if unsafe else self.cutter.cut(request, step.run)
        cost = 0 if unsafe else self.price(step.service, request, sum(map(len, parts)), step.output_tokens)
        history = self._history(content, parts, self._latest.get(step.run))
        found = self._latest[step.run] = Extract(
            request.api,
            normalize_id(request.model),
            content.fidelity,
            history,
            content.decision,
            unsafe,
            parts,
            cost,
        )
        return found

    def _history(self, content: Content, parts: list[bytes], before: Extract | None) -> History:
        """A step mostly repeats the one before it, and adds a few messages."""
        if before and before.api is content.request.api:
            known = len(before.parts)
            if 0 < known < len(parts) and parts[:known] == before.parts:
                return before.history.extended(content, len(parts) - known)
        return History.of(content)
