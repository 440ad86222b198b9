"""All that the store needs of a sampled call, taken while the parsed request is fresh, so that it can go."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .. import apis
from ..model import Api, Content, Decision, Fidelity, Request, Skip
from ..store import messages
from ..store.packing import plain
from ..store.steps import Step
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
    parts: list[bytes] = field(default_factory=list)
    cost: int = 0


@dataclass(frozen=True, slots=True)
class Extractor:
    allowed_fields: tuple[str, ...]
    price: Price
    cutter: messages.Cutter = field(default_factory=messages.Cutter)

    def extract(self, step: Step, content: Content | Skip) -> Extract | Skip:
        if isinstance(content, Skip):
            return content
        request = content.request
        unsafe = apis.check(request, self.allowed_fields)
        found = Extract(
            request.api, plain(request.model), content.fidelity, History(content), content.decision, unsafe
        )
        # A request that will never be sent is not stored: it may hold a hosted tool's credentials.
        if not unsafe:
            found.parts = self.cutter.cut(request)
            found.cost = self.price(step.service, request, sum(map(len, found.parts)), step.output_tokens)
        return found
