"""Fills in a sampled step from its content, and stores the request."""

from collections.abc import Callable
from functools import cached_property

from .. import apis
from ..compare import kind_of
from ..model import Call, Content, Fidelity, Request, Skip
from ..store import Transaction, messages
from ..store.labels import UNKNOWN
from ..store.packing import pack, plain
from ..store.runs import Run
from ..store.steps import STEPS, Step
from .grouping import Grouping
from .history import History

# Expected tokens to replay a request, from its service, its size in bytes and its reply's length in tokens.
Price = Callable[[str, Request, int, int], int]

_TRUST = {"": 0, Fidelity.REBUILT: 1, Fidelity.REDACTED: 2, Fidelity.EXACT: 3}


class LazyContent:
    """A call's content, parsed when first needed."""

    def __init__(self, call: Call) -> None:
        self._call = call

    @cached_property
    def content(self) -> Content | Skip:
        return self._call.read()

    @cached_property
    def history(self) -> History | None:
        return History(self.content) if isinstance(self.content, Content) else None


class Filler:
    """Works within one transaction, which must end with `release_replaced`."""

    def __init__(
        self, tx: Transaction, runs: Grouping, allowed_fields: tuple[str, ...], price: Price
    ) -> None:
        self._tx = tx
        self._runs = runs
        self._allowed_fields = allowed_fields
        self._price = price
        self._messages = messages.Writer(tx)
        self._replaced_in: set[int] = set()  # Runs.
        self.examples: dict[tuple[str, ...], Step] = {}  # A stored step for each set of labels.

    def fill(self, step: Step, run: Run, lazy: LazyContent) -> None:
        step.run, step.parts, step.decision, step.cost = run.id, None, None, 0
        content, history = lazy.content, lazy.history
        if isinstance(content, Skip):
            step.skip = content.value
            return
        assert history
        self._note(run, history)
        request, decision = content.request, content.decision
        step.api, step.fidelity, step.tip = request.api.value, content.fidelity.value, history.tip
        step.model = plain(request.model) or step.model
        if step.site == UNKNOWN:
            step.site = plain(apis.site(history.turns))
        # A request that will never be sent is not stored: it may hold a hosted tool's credentials.
        unsafe = apis.check(request, self._allowed_fields)
        step.skip = unsafe.value if unsafe else ""
        if not unsafe:
            step.parts, size = self._messages.store(run.id, request)
            step.decision = pack(decision.to_json()) if decision else None
            step.kind = kind_of(decision).value if decision else UNKNOWN
            step.cost = self._price(step.service, request, size, step.output_tokens)
            run.cost += step.cost
            self.examples[step.service, step.agent, step.model, step.site, step.kind, step.fidelity] = step

    def _note(self, run: Run, history: History) -> None:
        self._runs.touch(run)
        self._runs.advance(run, history)
        if failed := history.failed_tools():
            run.tool_error = True
            if run.repeated_call is None:
                run.repeated_call = history.repeats_a_call_to(failed)

    def improve(self, known: Step, step: Step, lazy: LazyContent, newer: bool = False) -> None:
        """Of two reports of a call, keep the content that is closer to what was sent."""
        content, run = lazy.content, self._runs.by_id(known.run)
        if isinstance(content, Skip):
            if known.skip == Skip.NO_CONTENT or newer:
                known.skip = content.value
        elif newer or _worth(content.fidelity, content.decision) > _worth(known.fidelity, known.decision):
            if known.parts:
                self._replaced_in.add(run.id)
            run.cost -= known.cost
            known.output_tokens = step.output_tokens or known.output_tokens
            known.site = step.site if step.site != UNKNOWN else known.site
            self.fill(known, run, lazy)
        known.run, known.agent = run.id, known.agent or step.agent
        STEPS.update(self._tx, [known])

    def release_replaced(self) -> None:
        """Once for the batch, since it reads every step of the runs."""
        if self._replaced_in:
            messages.release(self._tx, {self._runs.by_id(id).id for id in self._replaced_in})


def _worth(fidelity: str, decision: object) -> tuple[int, bool]:
    return _TRUST[fidelity], bool(decision)
